import { spawnSync } from 'node:child_process';
import { accessSync, chmodSync, constants, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { delimiter, join } from 'node:path';

/** Also removes what a build left read-only. */
export function remove(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    reclaim(path);
    rmSync(path, { recursive: true, force: true });
  }
}

/** Gives the owner back the rights to everything under a path. Links are not followed. */
export function reclaim(path: string): void {
  spawnSync('chmod', ['-R', 'u+rwX', path]);
}

export function emptyFolder(path: string): string {
  remove(path);
  mkdirSync(path, { recursive: true });
  return path;
}

/** Empties a folder and keeps the folder itself, which a sandbox may already have mounted. */
export async function clearFolder(path: string): Promise<void> {
  mkdirSync(path, { recursive: true });
  chmodSync(path, 0o700);
  const entries = readdirSync(path).map((name) => join(path, name));
  await Promise.all(entries.map((entry) => rm(entry, { recursive: true, force: true }).catch(() => remove(entry))));
}

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

export function which(program: string, env: NodeJS.ProcessEnv): string | undefined {
  return (env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return statSync(path).isFile();
      } catch {
        return false;
      }
    });
}
