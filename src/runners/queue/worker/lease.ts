import type { Redis } from 'ioredis';
import { parseJson } from '../../../system/json-lines.ts';
import { LOCK_MS, ORDERS_MS, ordersKey, ordersSchema } from '../protocol.ts';
import { repeat } from '../waiting.ts';

const POLL_MS = 250;

/** Ends an execution when its run no longer wants it, has died, or cannot be heard. Sessions cost money. */
export class ExecutionLease {
  readonly #redis: Redis;
  readonly #run: string;
  readonly #delivery: string;
  readonly #execution: string;
  readonly #end = new AbortController();
  /** By the time this fires, BullMQ is handing the job to another worker. */
  readonly #silence = setTimeout(() => this.release(), LOCK_MS);
  #confirmedAt = 0;
  #missingSince?: number;

  constructor(redis: Redis, run: string, delivery: string, execution: string) {
    this.#redis = redis;
    this.#run = run;
    this.#delivery = delivery;
    this.#execution = execution;
  }

  get signal(): AbortSignal {
    return this.#end.signal;
  }

  /** The run asked for this execution a moment ago. */
  get confirmed(): boolean {
    return !this.signal.aborted && Date.now() - this.#confirmedAt < ORDERS_MS;
  }

  /** Starts to watch the run's orders, and says whether to begin at all. */
  async attach(): Promise<boolean> {
    await this.#look();
    void repeat(() => this.#look(), POLL_MS, this.signal);
    return this.confirmed;
  }

  release(): void {
    clearTimeout(this.#silence);
    this.#end.abort();
  }

  async #look(): Promise<void> {
    const orders = ordersSchema.safeParse(parseJson((await this.#redis.get(ordersKey(this.#run))) ?? '')).data;
    if (this.signal.aborted) return;
    this.#silence.refresh();
    if (!orders) {
      // After a restart of Redis, a run that is alive needs a moment to renew its orders.
      if (Date.now() - (this.#missingSince ??= Date.now()) > ORDERS_MS) this.release();
    } else if (Object.hasOwn(orders, this.#delivery) && !orders[this.#delivery]!.includes(this.#execution)) {
      this.#missingSince = undefined;
      this.#confirmedAt = Date.now();
    } else this.release();
  }
}
