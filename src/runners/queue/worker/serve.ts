import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Worker } from 'bullmq';
import type { Job } from '../../../jobs/job.ts';
import { version } from '../../../package.ts';
import { count } from '../../../text.ts';
import { LOCK_MS, PREFIX, PULSE_MS, queueName } from '../protocol.ts';
import { connect, hostOf } from '../redis.ts';
import { signIn, signOut } from '../roster.ts';
import { repeat, unlessAborted } from '../waiting.ts';
import { Depot, type Machine } from './depot.ts';
import { Execution, type Post } from './execution.ts';

/** One gate run may spread its checks over four jobs, while each session's new check waits for its proof. */
const EXTRA_CHECK_JOBS = 4;
const STALLED_CHECK_MS = 2000;
/** For sessions to stop, push their trees and answer. */
const HAND_OVER_MS = 30_000;

export interface WorkerOptions extends Pick<Post, 'name' | 'log'> {
  queue: string;
  /** Stands in for the remote that each job names. */
  remote?: string;
  machine: Machine;
  signal: AbortSignal;
}

/** Takes jobs from the queue until `signal` aborts, and then hands on those that it holds. */
export async function serve({ queue, remote, machine, name, log, signal }: WorkerOptions): Promise<void> {
  const redis = await connect(queue);
  const depots = new Map<string, Promise<Depot>>();
  const executions = new Set<Execution>();

  const depotFor: Post['depotFor'] = (named, commit) => {
    const [url, objectFormat] = [remote ?? named, commit.length === 40 ? 'sha1' : 'sha256'];
    const key = `${objectFormat} ${url}`;
    const depot = depots.get(key) ?? Depot.open(url, objectFormat, machine);
    depots.set(key, depot);
    depot.catch(() => depots.delete(key));
    return depot;
  };

  const take = (kind: Job['kind'], concurrency: number): Worker => {
    const execute = async ({ data }: { data: unknown }): Promise<void> => {
      const execution = new Execution({ redis, name, depotFor, log }, kind, data);
      executions.add(execution);
      if (signal.aborted) execution.interrupt();
      await execution.carryOut().finally(() => executions.delete(execution));
    };
    return new Worker(queueName(kind), execute, {
      connection: redis,
      prefix: PREFIX,
      concurrency,
      lockDuration: LOCK_MS,
      lockRenewTime: LOCK_MS / 5,
      stalledInterval: STALLED_CHECK_MS,
      // A machine's death is never the job's fault.
      maxStalledCount: Number.MAX_SAFE_INTEGER,
      runRetryDelay: PULSE_MS,
    }).on('error', () => {});
  };

  const { jobs } = machine.settings;
  const workers = [take('session', jobs), take('checks', jobs + EXTRA_CHECK_JOBS)];
  const member = { id: randomUUID(), machine: name, version: version() };
  void repeat(() => signIn(redis, member), PULSE_MS, signal);

  const greet = (): void => {
    log(`${name} takes jobs from ${hostOf(redis)}, ${count(jobs, 'session')} at a time.`);
    redis.once('reconnecting', () => log('Redis is unreachable. Waiting for it.'));
  };
  greet();
  redis.on('ready', greet);
  if (!signal.aborted) await once(signal, 'abort');

  const handedOver = Promise.allSettled([signOut(redis, member), ...workers.map((worker) => worker.close())]);
  for (const execution of executions) execution.interrupt();
  // BullMQ waits for Redis to take the answers, which is for ever if Redis is away.
  await unlessAborted(handedOver, AbortSignal.timeout(redis.status === 'ready' ? HAND_OVER_MS : PULSE_MS));
  await Promise.allSettled(Array.from(depots.values(), async (depot) => (await depot).close()));
  redis.disconnect();
}
