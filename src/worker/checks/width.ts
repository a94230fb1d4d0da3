/** How many checks run at once, and what they take. */
import { availableParallelism, cpus } from 'node:os';

const WIDEST = 8;
/** A shorter list does not win back the start of another browser. */
const LONG_LIST = 100;

/** On one app. Even quick checks wait for frames and answers, and one more than there are cores fills those gaps. */
export function widthFor(checks: number): number {
  return Math.min(Math.max(2, availableParallelism()) + Number(checks >= LONG_LIST), WIDEST);
}

/** Of the whole machine, so that checks which wait for a processor are not taken to be waiting for the app. */
export function busyMs(): number {
  return cpus().reduce((sum, { times }) => sum + times.user + times.sys + times.nice + times.irq, 0);
}
