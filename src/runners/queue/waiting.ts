/** A command to Redis waits for as long as Redis is away. These keep everything else from waiting with it. */
import { setTimeout as sleep } from 'node:timers/promises';

/** Resolves with nothing as soon as `signal` aborts. The work itself goes on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(undefined);
    if (signal.aborted) giveUp();
    signal.addEventListener('abort', giveUp);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}

/** Does `work` now, and again `ms` after each time that it ends or fails, until `signal` aborts. */
export async function repeat(work: () => Promise<unknown>, ms: number, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await work().catch(() => {});
    await sleep(ms, undefined, { signal }).catch(() => {});
  }
}
