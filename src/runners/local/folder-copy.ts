/** Folders of a workspace, kept outside it where no job can reach them. */
import { randomUUID } from 'node:crypto';
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  symlinkSync,
  lutimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import promiseSpawn from '@npmcli/promise-spawn';
import { readIfThere, realPathOf, remove } from '../../system/files.ts';
import { parseJson } from '../../system/json-lines.ts';

/** The copy shares its blocks with the original where the file system can do that. It is never a link. */
const COPY = process.platform === 'darwin' ? ['-cRpP'] : ['-a', '--reflink=auto'];
const LABEL = 'label.json';

export interface Label<Facts> {
  id: string;
  /** From the workspace's root. */
  paths: string[];
  /** The folder of the slot that it came from, and the files and links that name it. */
  origin: string;
  naming: { files: string[]; links: string[] };
  facts: Facts;
}

export class FolderCopy<Facts> {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  get label(): Label<Facts> | undefined {
    return parseJson<Label<Facts>>(readIfThere(join(this.#folder, LABEL)));
  }

  /** With `movable`, it can be restored in another slot. If it cannot be made, there is none. */
  async save(slot: string, paths: string[], facts: Facts, { movable = false } = {}): Promise<void> {
    const id = randomUUID();
    const draft = `${this.#folder}.${id}`;
    try {
      await copy(workspaceOf(slot), draft, paths);
      const naming = movable ? await namesOf(slot, draft) : { files: [], links: [] };
      writeFileSync(
        join(draft, LABEL),
        JSON.stringify({ id, paths, origin: slot, naming, facts } satisfies Label<Facts>),
      );
      this.drop();
      renameSync(draft, this.#folder);
    } catch {
      remove(draft);
    }
  }

  relabel(facts: Facts): void {
    const { label } = this;
    if (label) writeFileSync(join(this.#folder, LABEL), JSON.stringify({ ...label, facts }));
  }

  /** False if that failed, and then nothing of it is left in the workspace. */
  async restore(slot: string, { id, paths, origin, naming }: Label<Facts>): Promise<boolean> {
    const workspace = workspaceOf(slot);
    const parents = paths.map((path) => dirname(join(workspace, path)));
    if (parents.some((parent) => isBehindLink(parent, workspace))) return false;
    try {
      for (const path of paths) remove(join(workspace, path));
      await copy(this.#folder, workspace, paths);
      if (origin !== slot) move(workspace, naming, origin, slot);
      // It may have been replaced while it was read.
      if (this.label?.id === id) return true;
    } catch {
      // The job installs or builds by itself.
    }
    for (const path of paths) remove(join(workspace, path));
    return false;
  }

  drop(): void {
    remove(join(this.#folder, LABEL));
    remove(this.#folder);
  }
}

export function workspaceOf(slot: string): string {
  return join(slot, 'workspace');
}

/** For a script that compares the times of its lockfile and of a stamp among the dependencies. */
export function touchStamps(folder: string): void {
  const now = new Date();
  const stamps = realPathOf(folder) === folder ? readdirSync(folder).filter((name) => name.startsWith('.')) : [];
  for (const name of ['', ...stamps]) lutimesSync(join(folder, name), now, now);
}

async function copy(from: string, to: string, paths: string[]): Promise<void> {
  for (const path of paths) {
    mkdirSync(dirname(join(to, path)), { recursive: true });
    await promiseSpawn('cp', [...COPY, join(from, path), join(to, path)]);
  }
}

function isBehindLink(folder: string, workspace: string): boolean {
  return (
    folder !== workspace && ((realPathOf(folder) ?? folder) !== folder || isBehindLink(dirname(folder), workspace))
  );
}

/** pnpm's launchers and a Python environment, among others, have their own place written into them. */
async function namesOf(slot: string, cwd: string): Promise<Label<unknown>['naming']> {
  const options = { cwd, env: { PATH: process.env.PATH, LC_ALL: 'C' } };
  const [files, links] = await Promise.all([
    promiseSpawn('grep', ['-rlIF', '--null', '-e', `${slot}/`, '.'], options).catch(
      (error: { code: number; stdout: string }) => (error.code === 1 ? error : Promise.reject(error)),
    ),
    promiseSpawn('find', ['.', '-type', 'l', '-lname', '/*', '-print0'], options),
  ]);
  const listOf = ({ stdout }: { stdout: string }): string[] => stdout.split('\0').filter(Boolean);
  return {
    files: listOf(files),
    links: listOf(links).filter((path) => readlinkSync(join(cwd, path)).startsWith(`${slot}/`)),
  };
}

function move(workspace: string, { files, links }: Label<unknown>['naming'], from: string, to: string): void {
  const [old, now] = [from, to].map((slot) => Buffer.from(`${slot}/`).toString('latin1'));
  for (const file of files.map((path) => join(workspace, path)))
    writeFileSync(file, readFileSync(file, 'latin1').split(old!).join(now), 'latin1');
  for (const link of links.map((path) => join(workspace, path))) {
    const target = to + readlinkSync(link).slice(from.length);
    remove(link);
    symlinkSync(target, link);
  }
}
