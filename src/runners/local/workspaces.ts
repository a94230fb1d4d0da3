import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Repository } from '../../repo/repository.ts';
import { readIfThere, remove } from '../../system/files.ts';

const OWNER = 'project';

export function cacheFolder(env: NodeJS.ProcessEnv): string {
  const folder = join(env.XDG_CACHE_HOME || join(env.HOME ?? homedir(), '.cache'), 'pawl');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return realpathSync(folder);
}

/** The folder of this project's workspaces. Those of projects that are gone are removed on the way. */
export function workspacesOf(repository: Repository, env: NodeJS.ProcessEnv): string {
  const cache = cacheFolder(env);
  for (const name of readdirSync(cache)) {
    const gitFolder = readIfThere(join(cache, name, OWNER));
    if (gitFolder && !existsSync(gitFolder)) remove(join(cache, name));
  }
  const folder = join(cache, hash('sha256', join(repository.gitFolder, repository.folder)).slice(0, 10));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, OWNER), repository.gitFolder);
  return folder;
}
