import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from './repository.ts';

/**
 * Where git finds none of the project's hooks, which may be an agent's work or may run it.
 * Git LFS keeps its own, since a push would otherwise send pointers without their files.
 */
export async function hooksFolder(repository: Repository): Promise<string> {
  if (!(await repository.config()).has('filter.lfs.clean')) return '/dev/null';
  const hooks = join(repository.pawlFolder, 'hooks');
  mkdirSync(hooks, { recursive: true });
  writeFileSync(join(hooks, 'pre-push'), '#!/bin/sh\nexec git lfs pre-push "$@"\n', { mode: 0o755 });
  return hooks;
}

/** An environment in which git uses that folder. */
export async function withoutHooks(repository: Repository, env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  const hooks = await hooksFolder(repository);
  const at = Number(env.GIT_CONFIG_COUNT ?? 0);
  return {
    ...env,
    GIT_CONFIG_COUNT: String(at + 1),
    [`GIT_CONFIG_KEY_${at}`]: 'core.hooksPath',
    [`GIT_CONFIG_VALUE_${at}`]: hooks,
  };
}
