import { existsSync, lstatSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '../system/errors.ts';
import { listed } from '../system/text.ts';
import { listOf, type GitResult } from './git.ts';
import { CLOCK_SLACK_MS, locksOn } from './locks.ts';
import { worktreeOf } from './named-branch.ts';
import type { Change, Repository } from './repository.ts';

const FAST_FORWARD = [
  'merge',
  '--quiet',
  '--ff-only',
  '--no-autostash',
  '--no-overwrite-ignore',
  '--no-verify-signatures',
];

/** git declined before it touched anything. */
export class WouldOverwrite extends UserError {}

const DETACHED = 'a detached HEAD';

/** The branch that Pawl builds on. This is the only code that moves it or writes to the person's files. */
export class Branch {
  readonly #repository: Repository;
  readonly #lock: number;
  #name?: string;
  /** As last seen. */
  #isCheckedOut: boolean;

  /** git inherits `lock`, so that a landing which outlives a killed Pawl ends before the next run starts. */
  constructor(repository: Repository, lock: number) {
    this.#repository = repository.whole;
    this.#lock = lock;
    this.#isCheckedOut = !repository.branch;
  }

  get isDetached(): boolean {
    return this.#name === DETACHED;
  }

  /** Nothing before the first commit. */
  async tip(): Promise<string | undefined> {
    const { git, branch } = this.#repository;
    if (branch) {
      const tip = await this.#repository.resolve(`refs/heads/${(this.#name = branch)}`);
      if (tip) return tip;
      throw new UserError(`The branch ${branch} was deleted or renamed during the run, so Pawl stopped.`);
    }
    // In this order, a switch between the two answers cannot pass off another branch's tip as this one's.
    const { status, stdout } = await git.try(['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD', '--']);
    const [tip, ref] = status ? [undefined, await git.text(['symbolic-ref', 'HEAD'])] : String(stdout).split('\n');
    const name = ref === 'HEAD' ? DETACHED : ref!.replace('refs/heads/', '');
    if (name === (this.#name ??= name)) return tip;
    throw new UserError(
      `The checkout changed from ${this.#name} to ${name} during the run, so Pawl stopped.`,
      'Check out the branch to build on, and run the same command again.',
    );
  }

  /** The files by which a git that is at work keeps others from moving the branch. */
  locks(): string[] {
    return locksOn(this.#repository, this.#name!, this.#isCheckedOut);
  }

  /** Fast-forwards the branch and the person's files. `overtaken` says that the branch is no longer at `from`. */
  async advance(from: string | undefined, to: string): Promise<'moved' | 'overtaken' | 'locked'> {
    const { git } = this.#repository;
    const merge = (): Promise<GitResult> => git.try([...FAST_FORWARD, to], { holding: this.#lock });
    if ((await this.tip()) !== from) return 'overtaken';
    if (!(await this.#isInFolder())) return this.#moveRef(from!, to);
    let { status, stderr } = await merge();
    if (status !== 0 && stderr.includes('overwritten') && (await this.tip()) === from) {
      await this.#stageIdentical(from, to);
      const setAside = from ? await this.#removeUntouched(from, to) : [];
      ({ status, stderr } = await merge());
      if (status !== 0) await git.try(['checkout-index', '-z', '--stdin'], listOf(setAside));
    }
    return this.#outcomeOf(from, status, stderr);
  }

  /** Takes back what an interrupted `advance` left in the person's folder, and nothing that they wrote themselves. */
  async undoPartialAdvance(from: string | undefined, to: string, since: number): Promise<void> {
    const { git, root } = this.#repository;
    if ((await this.tip()) !== from || !(await this.#repository.resolve(to)) || !(await this.#isInFolder())) return;

    // git removes a file and then writes it anew, so it may be missing, cut short or complete.
    const alike = await this.#changesWhere(from, to, (onDisk, landing) => {
      return !onDisk || Boolean(landing?.subarray(0, onDisk.length).equals(onDisk));
    });
    const ours = alike.filter(({ path }) => lastTouched(join(root, path)) >= since - CLOCK_SLACK_MS);
    for (const { path, before } of ours) {
      if (!before && this.#onDisk(path)) rmSync(join(root, path));
    }
    await this.#stage(ours.map(({ path, before }) => ({ path, after: before })));
    const restored = ours.flatMap(({ path, before }) => (before ? path : []));
    await git.text(['checkout-index', '--force', '-u', '-z', '--stdin'], listOf(restored));
  }

  /** If the person has switched to a named branch, their files have to follow it, or they would seem to undo each landing. */
  async #isInFolder(): Promise<boolean> {
    const { branch, root } = this.#repository;
    const folder = branch ? await worktreeOf(this.#repository) : root;
    if (folder && folder !== root) {
      throw new UserError(
        `The branch ${branch} is checked out in ${folder}, so Pawl cannot move it. The proven work is kept.`,
        'Switch to another branch there, and run the same command again.',
      );
    }
    return (this.#isCheckedOut = folder === root);
  }

  async #moveRef(from: string, to: string): ReturnType<Branch['advance']> {
    const move = ['update-ref', '-m', 'pawl: landing', `refs/heads/${this.#name}`, to, from];
    const { status, stderr } = await this.#repository.git.try(move, { holding: this.#lock });
    return this.#outcomeOf(from, status, stderr);
  }

  async #outcomeOf(from: string | undefined, status: number, stderr: string): ReturnType<Branch['advance']> {
    if (status === 0) return 'moved';
    if ((await this.tip()) !== from) return 'overtaken';
    if (stderr.includes(".lock': File exists") || this.locks().length > 0) return 'locked';
    throw refusal(stderr);
  }

  /** A file that already has the landing's contents, such as a brief found in the folder, stands in nobody's way. */
  async #stageIdentical(from: string | undefined, to: string): Promise<void> {
    const isIdentical = (onDisk?: Buffer, landing?: Buffer): boolean =>
      isSame(onDisk, landing) ||
      (!!onDisk && onDisk.toString('latin1').replaceAll('\r\n', '\n') === landing?.toString('latin1'));
    await this.#stage(await this.#changesWhere(from, to, isIdentical));
    await this.#repository.git.try(['update-index', '-q', '--refresh']);
  }

  /** Nor does one that reads as modified only because it was committed with other line ends than its attributes ask for. */
  async #removeUntouched(from: string, to: string): Promise<string[]> {
    const { git, root } = this.#repository;
    const modified = await git.fields(['diff-files', '--name-only', '-z']);
    const staged = await git.fields(['diff-index', '--cached', '--name-only', '-z', from]);
    const paths = (await this.#changesWhere(to, from, isSame))
      .map(({ path }) => path)
      .filter((path) => modified.includes(path) && !staged.includes(path));
    for (const path of paths) rmSync(join(root, path));
    return paths;
  }

  async #stage(changes: Change[]): Promise<void> {
    const nothing = { mode: '0', id: '0'.repeat(this.#repository.objectFormat === 'sha1' ? 40 : 64) };
    const input = changes.map(({ path, after: { mode, id } = nothing }) => `${mode} ${id}\t${path}\0`).join('');
    await this.#repository.git.text(['update-index', '-z', '--index-info'], { input });
  }

  async #changesWhere(
    from: string | undefined,
    to: string,
    matches: (onDisk?: Buffer, landing?: Buffer) => boolean,
  ): Promise<Change[]> {
    const repository = this.#repository;
    const changes = await repository.changes(from ?? (await repository.git.text(['mktree'], { input: '' })), to);
    const contents = await repository.read(changes.map(({ after }) => after?.id ?? to));
    const found: Change[] = [];
    for (const [index, change] of changes.entries()) {
      const { path, after } = change;
      const onDisk = this.#onDisk(path);
      const converted = async (): Promise<Buffer | undefined> =>
        after && (await repository.git.try(['cat-file', '--filters', `--path=${path}`, after.id])).stdout;
      if (matches(onDisk, contents[index]) || (onDisk && matches(onDisk, await converted()))) found.push(change);
    }
    return found;
  }

  #onDisk(path: string): Buffer | undefined {
    const file = join(this.#repository.root, path);
    if (existsSync(file) && lstatSync(file).isFile()) return readFileSync(file);
    try {
      return readlinkSync(file, 'buffer');
    } catch {
      return undefined;
    }
  }
}

function isSame(onDisk?: Buffer, stored?: Buffer): boolean {
  return Boolean(onDisk && stored?.equals(onDisk));
}

/** For a file that is gone, the folder that held it tells when. */
function lastTouched(path: string): number {
  return existsSync(path) ? lstatSync(path).ctimeMs : lastTouched(dirname(path));
}

function refusal(stderr: string): UserError {
  const files = Array.from(stderr.matchAll(/^\t(.+)|file '(.+)' would be/gm), (match) => (match[1] ?? match[2])!);
  const next = 'run the same command again. The proven work is kept, and lands without a new session.';
  return files.length > 0
    ? new WouldOverwrite(
        `Landing would overwrite your uncommitted changes to ${listed(files)}.`,
        `Commit, stash or move them, and ${next}`,
      )
    : new UserError(`git could not move the branch:\n${stderr.trim()}`, `Put that right, and ${next}`);
}
