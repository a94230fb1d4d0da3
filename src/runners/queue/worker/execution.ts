import { randomUUID } from 'node:crypto';
import type { Redis } from 'ioredis';
import * as z from 'zod';
import { messageOf } from '../../../errors.ts';
import type { Job, JobEvent } from '../../../jobs/job.ts';
import { RemoteError, type Remote } from '../../../repo/remote.ts';
import { commitsOf, refsOf, remoteSchema, senderSchema, treeRef, type Answer } from '../protocol.ts';
import { endedBy, INTERRUPTED } from '../results.ts';
import { jobSchema } from '../schemas.ts';
import type { Depot } from './depot.ts';
import { Leash } from './leash.ts';
import { Outbox } from './outbox.ts';

const PUSH_MS = 10 * 60_000;

const contentsSchema = z.object({ remote: remoteSchema, job: jobSchema });

/** What the executions on one worker share. */
export interface Post {
  redis: Redis;
  name: string;
  depotFor: (remote: string, commit: string) => Promise<Depot>;
  log: (text: string) => void;
}

/** One go at a delivery: fetch its commits, carry it out as a local run would, push the tree, and answer. */
export class Execution {
  readonly #id = randomUUID();
  readonly #post: Post;
  readonly #kind: Job['kind'];
  readonly #envelope: unknown;
  readonly #sender: z.infer<typeof senderSchema>;
  readonly #leash: Leash;
  readonly #outbox: Outbox;

  constructor(post: Post, kind: Job['kind'], envelope: unknown) {
    this.#post = post;
    this.#kind = kind;
    this.#envelope = envelope;
    const { run, delivery } = (this.#sender = senderSchema.parse(envelope));
    this.#leash = new Leash(post.redis, run, delivery, this.#id);
    this.#outbox = new Outbox(post.redis, run, { delivery, execution: this.#id });
  }

  async carryOut(): Promise<void> {
    try {
      if (!(await this.#leash.attach())) return;
      this.#emit({ type: 'assigned', machine: this.#post.name });
      this.#outbox.send(await this.#answer());
      await this.#outbox.flush();
    } finally {
      this.#leash.release();
    }
  }

  /** It still answers, and a session's tree is still saved. */
  interrupt(): void {
    this.#leash.release();
  }

  #emit(event: JobEvent): void {
    this.#outbox.send({ event });
  }

  async #answer(): Promise<Answer> {
    const { data, error: invalid } = contentsSchema.safeParse(this.#envelope);
    if (!data) return this.#unable(`The job is not valid.\n${z.prettifyError(invalid)}`, true);
    const { remote, job } = data;
    const { signal } = this.#leash;
    this.#post.log(describe(job));

    try {
      const depot = await this.#post.depotFor(remote, job.commit);
      await depot.stock(this.#sender.run, commitsOf(job), signal);
      const { result, tree } = await depot.run(job, { signal, emit: (event) => this.#emit(event) });
      return { result, saved: tree !== undefined && (await this.#push(depot.remote, tree)) };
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
    if (!this.#leash.confirmed && (await remote.list(refsOf(run), signal)).length === 0) return false;
    await remote.push([[treeRef(run, delivery, this.#id), tree]], signal);
    return true;
  }

  #unable(detail: string, lasting: boolean): Answer {
    this.#post.log(detail);
    return { result: endedBy(this.#kind, { kind: 'unable', detail, lasting }), saved: false };
  }
}

function describe(job: Job): string {
  return job.kind === 'session' ? `${job.role} ${job.feature ?? ''}`.trim() : `checks on ${job.commit.slice(0, 7)}`;
}
