import { existsSync, lstatSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../errors.ts';
import { listed } from '../text.ts';
import type { Change, Repository } from './repository.ts';

const FAST_FORWARD = [
  'merge',
  '--quiet',
  '--ff-only',
  '--no-autostash',
  '--no-overwrite-ignore',
  '--no-verify-signatures',
];

/** A file's time stamp can lag the clock by a tick of the kernel's. */
const CLOCK_SLACK_MS = 20;

/** git declined before it touched anything. */
export class WouldOverwrite extends UserError {}

/** The branch that the person has checked out. This is the only code that moves it or writes to their files. */
export class Branch {
  readonly #repository: Repository;
  readonly #lock: number;
  readonly #name: string;

  /** git inherits `lock`, so that a landing which outlives a killed Pawl ends before the next run starts. */
  constructor(repository: Repository, lock: number) {
    this.#repository = repository;
    this.#lock = lock;
    this.#name = this.#checkedOut();
  }

  /** Nothing before the first commit. */
  async tip(): Promise<string | undefined> {
    const name = this.#checkedOut();
    if (name === this.#name) return this.#looseTip() ?? this.#repository.resolve('HEAD');
    throw new UserError(
      `The checkout changed from ${this.#name} to ${name} during the run, so Pawl stopped.`,
      'Check out the branch to build on, and run the same command again.',
    );
  }

  /** Fast-forwards the branch and the person's files. False if the branch is no longer at `from`. */
  async advance(from: string | undefined, to: string): Promise<boolean> {
    for (let tries = 0; ; tries++) {
      if ((await this.tip()) !== from) return false;
      const { status, stderr } = await this.#repository.git.try([...FAST_FORWARD, to], { holding: this.#lock });
      if (status === 0) return true;
      if ((await this.tip()) !== from) return false;
      // The person's own git, or their editor's, may hold the index for a moment.
      if (stderr.includes('.lock') && tries < 100) await sleep(100);
      else if (tries === 0 && stderr.includes('overwritten')) await this.#stageIdentical(from, to);
      else throw refusal(stderr);
    }
  }

  /** Takes back what an interrupted `advance` left in the person's folder, and nothing that they wrote themselves. */
  async undoPartialAdvance(from: string | undefined, to: string, since: number): Promise<void> {
    const { git, gitFolder, commonFolder, root } = this.#repository;
    const locks = ['index', 'HEAD', 'ORIG_HEAD'].map((name) => join(gitFolder, `${name}.lock`));
    locks.push(join(commonFolder, 'refs/heads', `${this.#name}.lock`));
    if (locks.some((lock) => existsSync(lock))) await sleep(1000);
    for (const lock of locks) rmSync(lock, { force: true });
    if ((await this.tip()) !== from || !(await this.#repository.resolve(to))) return;

    // git removes a file and then writes it anew, so it may be missing, cut short or complete.
    const alike = await this.#changesWhere(from, to, (onDisk, landing) => {
      return !onDisk || Boolean(landing?.subarray(0, onDisk.length).equals(onDisk));
    });
    const ours = alike.filter(({ path }) => lastTouched(join(root, path)) >= since - CLOCK_SLACK_MS);
    for (const { path, before } of ours) {
      if (!before && this.#onDisk(path)) rmSync(join(root, path));
    }
    await this.#stage(ours.map(({ path, before }) => ({ path, after: before })));
    const input = ours.flatMap(({ path, before }) => (before ? `${path}\0` : [])).join('');
    await git.text(['checkout-index', '--force', '-u', '-z', '--stdin'], { input });
  }

  /** A file that already has the landing's contents, such as a brief found in the folder, stands in nobody's way. */
  async #stageIdentical(from: string | undefined, to: string): Promise<void> {
    await this.#stage(
      await this.#changesWhere(from, to, (onDisk, landing) => Boolean(onDisk && landing?.equals(onDisk))),
    );
    await this.#repository.git.try(['update-index', '-q', '--refresh']);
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
    return changes.filter(({ path }, index) => matches(this.#onDisk(path), contents[index]));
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

  /** The tip is asked for at every turn of the loop, and after any commit it is in a file of its own. */
  #looseTip(): string | undefined {
    try {
      return /^[\da-f]{40,}/.exec(
        readFileSync(join(this.#repository.commonFolder, 'refs/heads', this.#name), 'utf8'),
      )?.[0];
    } catch {
      return undefined;
    }
  }

  #checkedOut(): string {
    const head = readFileSync(join(this.#repository.gitFolder, 'HEAD'), 'utf8');
    return /^ref: refs\/heads\/(.*)/.exec(head)?.[1] ?? 'a detached HEAD';
  }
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
        `Commit or stash them, and ${next}`,
      )
    : new UserError(`git could not move the branch:\n${stderr.trim()}`, `Put that right, and ${next}`);
}
