import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from './repository.ts';

/**
 * An environment in which git runs none of the project's hooks, which may be an agent's work or may run it.
 * Git LFS keeps its own, since a push would otherwise send pointers without their files.
 */
export async function withoutHooks(repository: Repository, env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  let hooks = '/dev/null';
  if ((await repository.config()).has('filter.lfs.clean')) {
    mkdirSync((hooks = join(repository.pawlFolder, 'hooks')), { recursive: true });
    writeFileSync(join(hooks, 'pre-push'), '#!/bin/sh\nexec git lfs pre-push "$@"\n', { mode: 0o755 });
  }
  const at = Number(env.GIT_CONFIG_COUNT ?? 0);
  return {
    ...env,
    GIT_CONFIG_COUNT: String(at + 1),
    [`GIT_CONFIG_KEY_${at}`]: 'core.hooksPath',
    [`GIT_CONFIG_VALUE_${at}`]: hooks,
  };
}
