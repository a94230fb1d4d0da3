import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { inboxKey, ordersKey, type Line, type Piece } from '../protocol.ts';

/** With these two, an inbox holds about 8 million characters at most, however much the jobs have to say. */
const LONGEST_PIECE = 256_000;
const MOST_UNREAD = 32;
const POLL_MS = 50;
/** Redis removes the inbox of a run that never comes back. */
const INBOX_SECONDS = 600;

/** Sends one execution's lines to its run, in order, and no faster than the run reads them. */
export class Outbox {
  readonly #redis: Redis;
  readonly #run: string;
  readonly #sender: Pick<Piece, 'delivery' | 'execution'>;
  readonly #unsent: string[] = [];
  #index = 0;
  #sending?: Promise<void>;

  constructor(redis: Redis, run: string, sender: Pick<Piece, 'delivery' | 'execution'>) {
    this.#redis = redis;
    this.#run = run;
    this.#sender = sender;
  }

  send(line: Line): void {
    const text = `${this.#unsent.pop() ?? ''}${JSON.stringify(line)}\n`;
    for (let start = 0; start < text.length; start += LONGEST_PIECE)
      this.#unsent.push(text.slice(start, start + LONGEST_PIECE));
    this.#sending ??= this.#drain();
  }

  async flush(): Promise<void> {
    await this.#sending;
  }

  async #drain(): Promise<void> {
    for (let text; (text = this.#unsent.shift()) !== undefined;) {
      // The run sees from the numbers that a piece is missing, and queues the job again.
      await this.#context({ ...this.#sender, index: this.#index++, text }).catch(() => {});
    }
    this.#sending = undefined;
  }

  async #context(piece: Piece): Promise<void> {
    const key = inboxKey(this.#run);
    while ((await this.#redis.xlen(key)) >= MOST_UNREAD) {
      if (!(await this.#redis.exists(ordersKey(this.#run)))) return;
      await sleep(POLL_MS);
    }
    await Promise.all([
      this.#redis.xadd(key, '*', 'piece', JSON.stringify(piece)),
      this.#redis.expire(key, INBOX_SECONDS),
    ]);
  }
}
