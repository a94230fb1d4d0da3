import { randomUUID } from 'node:crypto';
import type { Redis } from 'ioredis';
import * as z from 'zod';
import type { Job, JobEvent } from '../../../protocol/job.ts';
import { RemoteError, type Remote } from '../../../repo/remote.ts';
import { messageOf } from '../../../system/errors.ts';
import { commitsOf, refsOf, remoteSchema, senderSchema, treeRef, type Answer } from '../protocol.ts';
import { endedBy, INTERRUPTED } from '../results.ts';
import { jobSchema } from '../schemas.ts';
import { ExecutionLease } from './lease.ts';
import { Outbox } from './outbox.ts';
import type { WorkerRepository } from './repository.ts';

const PUSH_MS = 10 * 60_000;

const contentsSchema = z.object({ remote: remoteSchema, job: jobSchema });

/** What the executions on one worker share. */
export interface WorkerContext {
  redis: Redis;
  name: string;
  repositoryFor: (remote: string, commit: string) => Promise<WorkerRepository>;
  log: (text: string) => void;
}

/** One go at a delivery: fetch its commits, carry it out as a local run would, push the tree, and answer. */
export class Execution {
  readonly #id = randomUUID();
  readonly #context: WorkerContext;
  readonly #kind: Job['kind'];
  readonly #envelope: unknown;
  readonly #sender: z.infer<typeof senderSchema>;
  readonly #lease: ExecutionLease;
  readonly #outbox: Outbox;

  constructor(context: WorkerContext, kind: Job['kind'], envelope: unknown) {
    this.#context = context;
    this.#kind = kind;
    this.#envelope = envelope;
    const { run, delivery } = (this.#sender = senderSchema.parse(envelope));
    this.#lease = new ExecutionLease(context.redis, run, delivery, this.#id);
    this.#outbox = new Outbox(context.redis, run, { delivery, execution: this.#id });
  }

  async carryOut(): Promise<void> {
    try {
      if (!(await this.#lease.attach())) return;
      this.#emit({ type: 'assigned', machine: this.#context.name });
      this.#outbox.send(await this.#answer());
      await this.#outbox.flush();
    } finally {
      this.#lease.release();
    }
  }

  /** It still answers, and a session's tree is still saved. */
  interrupt(): void {
    this.#lease.release();
  }

  #emit(event: JobEvent): void {
    this.#outbox.send({ event });
  }

  async #answer(): Promise<Answer> {
    const { data, error: invalid } = contentsSchema.safeParse(this.#envelope);
    if (!data) return this.#unable(`The job is not valid.\n${z.prettifyError(invalid)}`, true);
    const { remote, job } = data;
    const { signal } = this.#lease;
    this.#context.log(describe(job));

    try {
      const repository = await this.#context.repositoryFor(remote, job.commit);
      await repository.stock(this.#sender.run, commitsOf(job), signal);
      const { result, tree } = await repository.run(job, { signal, emit: (event) => this.#emit(event) });
      return { result, saved: tree !== undefined && (await this.#push(repository.remote, tree)) };
    } catch (error) {
      if (signal.aborted) return { result: endedBy(this.#kind, INTERRUPTED), saved: false };
      // The remote may be back in a moment. A missing key, or a sandbox that will not start, needs a person.
      return this.#unable(messageOf(error), !(error instanceof RemoteError));
    }
  }

  async #push(remote: Remote, tree: string): Promise<boolean> {
    const { run, delivery } = this.#sender;
    const signal = AbortSignal.timeout(PUSH_MS);
    // Once a run has cleaned up, nobody would ever fetch or remove this tree.
    if (!this.#lease.confirmed && (await remote.list(refsOf(run), signal)).length === 0) return false;
    await remote.push([[treeRef(run, delivery, this.#id), tree]], signal);
    return true;
  }

  #unable(detail: string, lasting: boolean): Answer {
    this.#context.log(detail);
    return { result: endedBy(this.#kind, { kind: 'unable', detail, lasting }), saved: false };
  }
}

function describe(job: Job): string {
  return job.kind === 'session' ? `${job.role} ${job.feature ?? ''}`.trim() : `checks on ${job.commit.slice(0, 7)}`;
}
