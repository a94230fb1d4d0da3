import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, relative } from 'node:path';
import promiseSpawn from '@npmcli/promise-spawn';
import findOnPath from 'which';

/** Also removes what a build left read-only, and paths that are too deep for Node to name. */
export function remove(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    reclaim(path);
    execFileSync('rm', ['-rf', '--', path], { stdio: 'pipe' });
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

/** Makes a folder under `root`. A job may have left a link in place of any part of the path, and none is followed. */
export function makeRealFolder(root: string, path: string): string {
  return path.split('/').reduce((above, part) => {
    const folder = join(above, part);
    return lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() ? folder : emptyFolder(folder);
  }, root);
}

/** Empties a folder and keeps the folder itself, which a sandbox may already have mounted. */
export async function clearFolder(path: string): Promise<void> {
  mkdirSync(path, { recursive: true });
  chmodSync(path, 0o700);
  const entries = readdirSync(path).map((name) => join(path, name));
  await Promise.all(entries.map((entry) => rm(entry, { recursive: true, force: true }).catch(() => remove(entry))));
}

/** Nothing if the path leads nowhere, for whatever reason. */
export function realPathOf(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

export function isFile(path: string): boolean {
  return realPathOf(path) !== undefined && statSync(path).isFile();
}

export function readIfThere(path: string): string {
  return isFile(path) ? new TextDecoder().decode(readFileSync(path)) : '';
}

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

/** A path from `folder`, as one from the root that `folder` is in. */
export function toRoot(folder: string, path: string): string {
  return folder ? join(folder, path) : path;
}

export function fromRoot(folder: string, path: string): string {
  return folder ? (relative(`/${folder}`, `/${path}`) || '.') + (path.endsWith('/') ? '/' : '') : path;
}

export function which(program: string, env: NodeJS.ProcessEnv): string | undefined {
  return findOnPath.sync(program, { path: env.PATH || '/nowhere', nothrow: true }) ?? undefined;
}

/** Whether anything in these folders is newer than the file `stamp`. In doubt, it is. */
export function changedSince(stamp: string, folders: string[]): Promise<boolean> {
  return promiseSpawn('find', [...folders, '-mindepth', '1', '-cnewer', stamp, '-print', '-quit']).then(
    ({ stdout }) => stdout !== '',
    () => true,
  );
}
