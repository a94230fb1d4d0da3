import { hash } from 'node:crypto';
import { lstatSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isLockfile } from '../protocol/layout.ts';
import { listOf, type Git } from '../repo/git.ts';

/** Tells what `init.sh` does to a workspace from what the session does, so that only the session's work lands. */
export class StartUpEffects {
  readonly #workspace: string;
  readonly #git: Git;
  /** Files that `init.sh` made, with a digest of what it put in them. */
  readonly #generated = new Map<string, string | undefined>();
  #untouched = true;

  constructor(workspace: string, git: Git) {
    this.#workspace = workspace;
    this.#git = git;
  }

  /** Runs `start`, and then puts back the files that it changed, lockfiles aside. */
  async around<T>(start: () => Promise<T>): Promise<T> {
    if (!this.#untouched) await this.#git.try(['add', '--all', '--ignore-errors']);
    this.#untouched = false;
    const result = await start();

    const changed: string[] = [];
    for (const entry of await this.#git.fields([
      'ls-files',
      '-z',
      '-t',
      '--others',
      '--modified',
      '--exclude-standard',
    ])) {
      const path = entry.slice(2);
      if (isLockfile(path)) continue;
      if (entry[0] === '?') this.#generated.set(path, this.#digest(path));
      else changed.push(path);
    }
    if (changed.length > 0) await this.#git.try(['checkout-index', '--force', '-z', '--stdin'], listOf(changed));
    return result;
  }

  /** The gate runs `init.sh` too, and makes these files again. One that the session went on to edit is its work. */
  removeGenerated(): void {
    for (const [path, digest] of this.#generated) {
      if (digest && (path.endsWith('.log') || digest === this.#digest(path))) {
        rmSync(join(this.#workspace, path), { force: true });
      }
    }
  }

  #digest(path: string): string | undefined {
    const file = join(this.#workspace, path);
    if (!lstatSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
    return hash('sha1', readFileSync(file));
  }
}
