import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { Redis } from 'ioredis';
import type { Job, ResultOf } from '../../protocol/job.ts';
import { locateRemote, Remote, RemoteError } from '../../repo/remote.ts';
import type { Repository } from '../../repo/repository.ts';
import type { Runner, Watcher } from '../runner.ts';
import { commitsOf, PULSE_MS, STOP_GRACE_MS, treeRef } from './protocol.ts';
import { connect } from './redis.ts';
import { endedBy, INTERRUPTED, type Result } from './results.ts';
import { Delivery } from './run/delivery.ts';
import { Dispatcher } from './run/dispatcher.ts';
import { cleanUp, salvageRun, type RunResources } from './run/leftovers.ts';
import { PendingSessions } from './run/pending-sessions.ts';
import { PushedCommits } from './run/pushed-commits.ts';
import { repeat, unlessAborted } from './waiting.ts';
import { readRegistry, type Workers } from './worker-registry.ts';

export interface QueueOptions {
  repository: Repository;
  queue: string;
  remote: string;
  env: NodeJS.ProcessEnv;
}

export async function openQueueRunner({ repository, queue, remote, env }: QueueOptions): Promise<Runner> {
  const url = await locateRemote(remote, repository.root, env);
  return new QueueRunner(
    await connect(queue),
    new Remote(repository.git, url),
    new PendingSessions(repository.pawlFolder),
  );
}

/** Hands jobs to `pawl worker`s. Jobs and events go through Redis, and commits through a git remote. */
class QueueRunner implements Runner {
  readonly #run = randomUUID();
  readonly #closing = new AbortController();
  readonly #redis: Redis;
  readonly #resources: RunResources;
  readonly #pushed: PushedCommits;

  constructor(redis: Redis, remote: Remote, pending: PendingSessions) {
    setMaxListeners(0, this.#closing.signal);
    this.#redis = redis;
    this.#resources = { dispatcher: new Dispatcher(redis, this.#run, remote.address), remote, pending };
    this.#pushed = new PushedCommits(remote, this.#run, this.#closing.signal);
  }

  async run<J extends Job>(job: J, watcher: Watcher): Promise<ResultOf<J>> {
    const { pending } = this.#resources;
    if (!pending.runs.includes(this.#run)) pending.addRun(this.#run);
    const commits = commitsOf(job);
    let result: Result | undefined;
    try {
      await unlessAborted(this.#pushed.hold(commits), watcher.signal);
      while (!result && !watcher.signal.aborted) result = await this.#deliver(job, watcher);
    } catch (error) {
      if (!(error instanceof RemoteError)) throw error;
      result = endedBy(job.kind, { kind: 'unable', detail: error.message, lasting: false });
    } finally {
      this.#pushed.release(commits);
    }
    return (result ?? endedBy(job.kind, INTERRUPTED)) as ResultOf<J>;
  }

  async salvage(): Promise<void> {
    await Promise.all(this.#resources.pending.runs.map((run) => salvageRun(this.#resources, run)));
  }

  watchWorkers(report: (workers: Workers) => void): void {
    const { signal } = this.#closing;
    let last: string | undefined;
    const look = async (): Promise<void> => {
      const { problem } = this.#resources.dispatcher;
      const workers = problem
        ? { machines: [], problem }
        : await unlessAborted(readRegistry(this.#redis), AbortSignal.timeout(PULSE_MS));
      if (!workers || signal.aborted || JSON.stringify(workers) === last) return;
      last = JSON.stringify(workers);
      report(workers);
    };
    void repeat(look, PULSE_MS, signal);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#resources.dispatcher.close(this.#resources.pending.runs), cleanUp(this.#resources)]);
  }

  /** Nothing if the job was lost on the way, or recalled. */
  async #deliver(job: Job, { signal, emit }: Watcher): Promise<Result | undefined> {
    const { dispatcher } = this.#resources;
    const delivery = new Delivery(job, emit);
    const patience = new AbortController();
    let grace: NodeJS.Timeout | undefined;
    const recall = (): void => {
      dispatcher.recall(delivery);
      if (!delivery.execution) delivery.lose();
      const worthWaiting = job.kind === 'session' && dispatcher.connected;
      grace = setTimeout(() => patience.abort(), worthWaiting ? STOP_GRACE_MS : 0);
    };
    signal.addEventListener('abort', recall);
    try {
      const answer = job.kind === 'session' ? this.#runSession(delivery, job.ref) : this.#runChecks(delivery);
      return await unlessAborted(answer, patience.signal);
    } finally {
      signal.removeEventListener('abort', recall);
      clearTimeout(grace);
      dispatcher.forget(delivery);
    }
  }

  async #runSession(delivery: Delivery, ref: string): Promise<Result | undefined> {
    const { dispatcher, pending, remote } = this.#resources;
    const session = { run: this.#run, delivery: delivery.id, ref };
    pending.putSession(session);
    delivery.onExecution = (execution) => pending.putSession({ ...session, execution });
    dispatcher.send(delivery);

    const reply = await delivery.reply;
    if (reply?.savedBy) {
      const tree = treeRef(this.#run, delivery.id, reply.savedBy);
      await remote.fetch([[tree, ref]], this.#closing.signal, { strict: true });
      this.#pushed.discard(tree);
    }
    pending.dropSession(delivery.id);
    return reply?.result;
  }

  /** A worker that was stopped answers `interrupted`. A session goes on from its tree, but checks start over. */
  async #runChecks(delivery: Delivery): Promise<Result | undefined> {
    this.#resources.dispatcher.send(delivery);
    const { result } = (await delivery.reply) ?? {};
    return result && 'kind' in result && result.kind === 'interrupted' ? undefined : result;
  }
}
