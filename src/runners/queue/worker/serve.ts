import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Worker } from 'bullmq';
import { version } from '../../../package.ts';
import type { Job } from '../../../protocol/job.ts';
import { count } from '../../../system/text.ts';
import { LOCK_MS, PREFIX, PULSE_MS, queueName } from '../protocol.ts';
import { connect, hostOf } from '../redis.ts';
import { repeat, unlessAborted } from '../waiting.ts';
import { signIn, signOut } from '../worker-registry.ts';
import { Execution, type WorkerContext } from './execution.ts';
import { WorkerRepository, type Machine } from './repository.ts';

/** One gate run may spread its checks over four jobs, while each session's new check waits for its proof. */
const EXTRA_CHECK_JOBS = 4;
const STALLED_CHECK_MS = 2000;
/** For sessions to stop, push their trees and answer. */
const HAND_OVER_MS = 30_000;

export interface WorkerOptions extends Pick<WorkerContext, 'name' | 'log'> {
  queue: string;
  /** Stands in for the remote that each job names. */
  remote?: string;
  machine: Machine;
  signal: AbortSignal;
}

/** Takes jobs from the queue until `signal` aborts, and then hands on those that it holds. */
export async function serve({ queue, remote, machine, name, log, signal }: WorkerOptions): Promise<void> {
  const redis = await connect(queue);
  const repositories = new Map<string, Promise<WorkerRepository>>();
  const executions = new Set<Execution>();

  const repositoryFor: WorkerContext['repositoryFor'] = (named, commit) => {
    const [url, objectFormat] = [remote ?? named, commit.length === 40 ? 'sha1' : 'sha256'];
    const key = `${objectFormat} ${url}`;
    const repository = repositories.get(key) ?? WorkerRepository.open(url, objectFormat, machine);
    repositories.set(key, repository);
    repository.catch(() => repositories.delete(key));
    return repository;
  };

  const take = (kind: Job['kind'], concurrency: number): Worker => {
    const execute = async ({ data }: { data: unknown }): Promise<void> => {
      const execution = new Execution({ redis, name, repositoryFor, log }, kind, data);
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
  await Promise.allSettled(Array.from(repositories.values(), async (repository) => (await repository).close()));
  redis.disconnect();
}
