import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import type { Job } from '../../../protocol/job.ts';
import { messageOf } from '../../../system/errors.ts';
import { parseJson } from '../../../system/json-lines.ts';
import {
  inboxKey,
  ORDERS_MS,
  ordersKey,
  pieceSchema,
  PREFIX,
  PULSE_MS,
  queueName,
  type Envelope,
  type Orders,
} from '../protocol.ts';
import { hostOf } from '../redis.ts';
import { repeat, unlessAborted } from '../waiting.ts';
import type { Delivery } from './delivery.ts';

const READ_MS = 5000;
const FAREWELL_MS = 1000;

/** A run's side of Redis: it queues deliveries, keeps its orders alive and reads its inbox. */
export class Dispatcher {
  readonly #redis: Redis;
  /** A blocking read needs a connection of its own. */
  readonly #reader: Redis;
  readonly #run: string;
  readonly #remote: string;
  readonly #queues: Record<Job['kind'], Queue<Envelope>>;
  readonly #deliveries = new Map<string, Delivery>();
  /** Those for which Redis has answered. Until then, a job that is missing may still be on its way. */
  readonly #queued = new WeakSet<Delivery>();
  readonly #closing = new AbortController();
  #refusal?: string;

  constructor(redis: Redis, run: string, remote: string) {
    this.#redis = redis;
    this.#reader = redis.duplicate().on('error', () => {});
    this.#run = run;
    this.#remote = remote;
    this.#queues = { session: openQueue(redis, 'session'), checks: openQueue(redis, 'checks') };
    void repeat(() => this.#renewOrders(), PULSE_MS, this.#closing.signal);
    void repeat(() => this.#lookForLosses(), PULSE_MS, this.#closing.signal);
    void repeat(() => this.#readInbox(), PULSE_MS, this.#closing.signal);
  }

  get connected(): boolean {
    return this.#redis.status === 'ready';
  }

  /** Why no job can be sent at the moment. */
  get problem(): string | undefined {
    if (!this.connected) return `Redis at ${hostOf(this.#redis)} is unreachable. The run goes on when it is back.`;
    return this.#refusal && `Redis at ${hostOf(this.#redis)} refuses to store jobs: ${this.#refusal}`;
  }

  /** If Redis refuses the job, it is soon found missing, like any that Redis has lost. */
  send(delivery: Delivery): void {
    const { id, job } = delivery;
    this.#deliveries.set(id, delivery);
    void this.#renewOrders();
    void this.#queues[job.kind]
      .add(job.id, { run: this.#run, delivery: id, remote: this.#remote, job }, { jobId: id })
      .catch(() => {})
      .then(() => this.#queued.add(delivery));
  }

  /** Takes a job off the queue, or tells its worker to stop. An answer is still heard. */
  recall(delivery: Delivery): void {
    delivery.wanted = false;
    void this.#renewOrders();
    this.withdraw(delivery.job.kind, delivery.id).catch(() => {});
  }

  forget(delivery: Delivery): void {
    this.#deliveries.delete(delivery.id);
  }

  /** False while a worker holds the job. */
  async withdraw(kind: Job['kind'], delivery: string): Promise<boolean> {
    return (await this.#queues[kind].remove(delivery)) === 1;
  }

  async isAlive(run: string): Promise<boolean> {
    return (await this.#redis.exists(ordersKey(run))) === 1;
  }

  /** Also removes the inboxes of these earlier runs. */
  async close(runs: string[]): Promise<void> {
    this.#closing.abort();
    this.#reader.disconnect();
    const farewell = this.#redis.del(...[this.#run, ...runs].map(inboxKey)).catch(() => {});
    if (this.connected) await unlessAborted(farewell, AbortSignal.timeout(FAREWELL_MS));
    this.#redis.disconnect();
  }

  async #renewOrders(): Promise<void> {
    const wanted = [...this.#deliveries.values()].filter((delivery) => delivery.wanted);
    const orders: Orders = Object.fromEntries(wanted.map(({ id, dismissed }) => [id, dismissed]));
    this.#refusal = await this.#redis
      .set(ordersKey(this.#run), JSON.stringify(orders), 'PX', ORDERS_MS)
      .then(() => undefined, messageOf);
  }

  /**
   * BullMQ cannot hand on a job that Redis has forgotten. A job is also gone once it is done, so the news goes through
   * the inbox, where it comes after any answer.
   */
  async #lookForLosses(): Promise<void> {
    const look = async ({ id, job }: Delivery): Promise<void> => {
      if ((await this.#queues[job.kind].getJobState(id)) === 'unknown')
        await this.#redis.xadd(inboxKey(this.#run), '*', 'gone', id);
    };
    await Promise.all([...this.#deliveries.values()].filter((one) => this.#queued.has(one)).map(look));
  }

  /** Entries are removed only once they are read, so a dropped connection loses none. */
  async #readInbox(): Promise<void> {
    const key = inboxKey(this.#run);
    for (;;) {
      const entries = (await this.#reader.xread('COUNT', 64, 'BLOCK', READ_MS, 'STREAMS', key, 0))?.[0]?.[1] ?? [];
      for (const [, [field, value = '']] of entries) {
        const piece = pieceSchema.safeParse(parseJson(value)).data;
        if (piece) this.#deliveries.get(piece.delivery)?.receive(piece);
        else if (field === 'gone') this.#deliveries.get(value)?.orphan();
      }
      if (entries.length > 0) await this.#reader.xdel(key, ...entries.map(([id]) => id));
    }
  }
}

function openQueue(connection: Redis, kind: Job['kind']): Queue<Envelope> {
  return new Queue<Envelope>(queueName(kind), {
    connection,
    prefix: PREFIX,
    defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
    streams: { events: { maxLen: 100 } },
  }).on('error', () => {});
}
