import pLimit from 'p-limit';
import type { Remote } from '../../../repo/remote.ts';
import { commitRef } from '../protocol.ts';

/** git sends only what the remote's refs do not reach, so a few commits stay after their jobs have ended. */
const SPARE_COMMITS = 8;

/** What a run keeps on the remote. Jobs that start together share one push, which also removes what is done with. */
export class PushedCommits {
  readonly #remote: Remote;
  readonly #run: string;
  readonly #signal: AbortSignal;
  readonly #oneAtATime = pLimit(1);
  /** One entry for each job that needs a commit. */
  readonly #needed: string[] = [];
  /** The least recently needed comes first. */
  readonly #pushed = new Set<string>();
  readonly #litter = new Set<string>();

  constructor(remote: Remote, run: string, signal: AbortSignal) {
    this.#remote = remote;
    this.#run = run;
    this.#signal = signal;
  }

  /** Resolves when the commits are on the remote. They stay there until `release`. */
  async hold(commits: string[]): Promise<void> {
    this.#needed.push(...commits);
    for (const commit of commits) if (this.#pushed.delete(commit)) this.#pushed.add(commit);
    const missing = (): boolean => commits.some((commit) => !this.#pushed.has(commit));
    if (missing()) await this.#oneAtATime(async () => missing() && this.#push());
  }

  release(commits: string[]): void {
    for (const commit of commits) this.#needed.splice(this.#needed.indexOf(commit), 1);
  }

  /** Removes a ref with the next push. */
  discard(ref: string): void {
    this.#litter.add(ref);
  }

  async #push(): Promise<void> {
    const fresh = [...new Set(this.#needed)].filter((commit) => !this.#pushed.has(commit));
    const stale = [...this.#pushed].filter((commit) => !this.#needed.includes(commit)).slice(0, -SPARE_COMMITS);
    const removals = [...this.#litter, ...stale.map((commit) => commitRef(this.#run, commit))];
    this.#litter.clear();
    for (const commit of stale) this.#pushed.delete(commit);
    await this.#remote.push(
      [
        ...fresh.map((commit): [string, string] => [commitRef(this.#run, commit), commit]),
        ...removals.map((ref): [string] => [ref]),
      ],
      this.#signal,
    );
    for (const commit of fresh) this.#pushed.add(commit);
  }
}
