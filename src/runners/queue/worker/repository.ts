import { hash, randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { PROVIDER_NAMES } from '../../../protocol/agents.ts';
import type { Job } from '../../../protocol/job.ts';
import { addressOf, Remote, takeRef } from '../../../repo/remote.ts';
import { Repository } from '../../../repo/repository.ts';
import { tryLock, type Lock } from '../../../system/lock.ts';
import { LocalRunner, type LocalOptions } from '../../local/runner.ts';
import { cacheFolder } from '../../local/workspaces.ts';
import type { Watcher } from '../../runner.ts';
import { commitRef } from '../protocol.ts';
import type { Result } from '../results.ts';

/** The commits fetched last keep a ref each, which is how git tells the remote what not to send again. */
const RECENT_COMMITS = 16;

export type Machine = Omit<LocalOptions, 'repository'>;

/** A worker's own repository for one remote, and the runner that carries out jobs on it. */
export class WorkerRepository {
  readonly remote: Remote;
  readonly #runner: LocalRunner;
  readonly #repository: Repository;
  readonly #lock: Lock;
  readonly #oneAtATime = pLimit(1);
  #fetched = 0;

  private constructor(runner: LocalRunner, repository: Repository, url: string, lock: Lock) {
    this.#runner = runner;
    this.remote = new Remote(repository.git, url);
    this.#repository = repository;
    this.#lock = lock;
  }

  static async open(url: string, objectFormat: string, machine: Machine): Promise<WorkerRepository> {
    const name = hash('sha256', `${objectFormat} ${addressOf(url)}`).slice(0, 10);
    const { folder, lock } = claim(join(cacheFolder(machine.env), 'remotes', name));
    try {
      const repository = await Repository.create(folder, { ...machine.env, GIT_DEFAULT_HASH: objectFormat });
      // A run may ask for any agent, so any provider's key may be the model's.
      const runner = await LocalRunner.open({ ...machine, repository, providers: PROVIDER_NAMES });
      return new WorkerRepository(runner, repository, url, lock);
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  /** Fetches those of a run's commits that are not here yet. */
  stock(run: string, commits: string[], signal: AbortSignal): Promise<void> {
    return this.#oneAtATime(async () => {
      const found = await Promise.all(commits.map((commit) => this.#repository.resolve(commit)));
      const refs = commits
        .filter((commit) => !found.includes(commit))
        .map((commit): [string, string] => [
          commitRef(run, commit),
          `refs/pawl/recent/${this.#fetched++ % RECENT_COMMITS}`,
        ]);
      await this.remote.fetch(refs, signal);
    });
  }

  /** `tree` is the commit that a session left. It is saved under a ref of the worker's choosing, never the job's. */
  async run(job: Job, watcher: Watcher): Promise<{ result: Result; tree?: string }> {
    if (job.kind === 'checks') return { result: await this.#runner.run(job, watcher) };
    const ref = `refs/pawl/trees/${randomUUID()}`;
    const result = await this.#runner.run({ ...job, ref }, watcher);
    return { result, tree: await takeRef(this.#repository, ref) };
  }

  async close(): Promise<void> {
    await this.#runner.close();
    this.#lock.release();
  }
}

/** Several workers on one machine each get a repository of their own. */
function claim(parent: string): { folder: string; lock: Lock } {
  mkdirSync(parent, { recursive: true });
  for (let index = 0; ; index++) {
    const lock = tryLock(join(parent, `${index}.lock`));
    if (lock) return { folder: join(parent, String(index)), lock };
  }
}
