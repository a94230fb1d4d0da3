/** How many checks run at once. */
import { availableParallelism, cpus } from 'node:os';

const WIDEST = 8;
/** A shorter list does not win back the start of another browser. */
const LONG_LIST = 100;
const SAMPLE_MS = 1500;
const IDLE_SHARE = 0.5;
/** More apps and browsers take some seconds to start, which a short remainder would not win back. */
const WORTH_SPREADING_MS = 25_000;

/** On one app. Even quick checks wait for frames and answers, and one more than there are cores fills those gaps. */
export function widthFor(checks: number): number {
  return Math.min(Math.max(2, availableParallelism()) + Number(checks >= LONG_LIST), WIDEST);
}

/**
 * Calls `spread` once the checks leave the machine idle while many are still to come: they are waiting on the app, and
 * several instances would get through them sooner. Returns a function that stops the watch.
 */
export function whenMostlyWaiting(total: number, done: () => number, spread: () => void): () => void {
  const began = Date.now();
  const doneBefore = done();
  let before: ReturnType<typeof processorTimes> | undefined;
  const timer = setInterval(() => {
    const now = processorTimes();
    const idle = before ? (now.idle - before.idle) / (now.all - before.all) : 0;
    before = now;
    const [finished, left] = [done() - doneBefore, total - done()];
    const projected = ((Date.now() - began) / Math.max(finished, 2)) * left;
    if (idle > IDLE_SHARE && left >= 8 && projected > WORTH_SPREADING_MS) spread();
  }, SAMPLE_MS);
  return () => clearInterval(timer);
}

function processorTimes(): { idle: number; all: number } {
  return cpus().reduce(
    (sum, { times }) => ({
      idle: sum.idle + times.idle,
      all: sum.all + times.idle + times.user + times.sys + times.nice,
    }),
    { idle: 0, all: 0 },
  );
}
