/** The time left, from how fast this run has lately landed features. A browser can bundle it. */
import { choreOf, PLAN } from '../../model/chores.ts';
import type { PawlEvent } from '../../model/events.ts';

const FEWEST_LANDINGS = 3;

/** Late features are slower than early ones, so old landings are forgotten. */
const KEPT_LANDINGS = 30;

export interface Pace {
  /** When building began and when each feature since has landed, on a clock that stands still during waits. */
  marks: number[];
  /** The length of all waits so far, to their ends. */
  waited: number;
  waitsUntil: number;
}

export function newPace(): Pace {
  return { marks: [], waited: 0, waitsUntil: 0 };
}

/** Changes `pace` in place. */
export function applyToPace(pace: Pace, event: PawlEvent): void {
  if (event.type === 'run-started') {
    Object.assign(pace, newPace(), { marks: [event.at] });
  } else if (event.type === 'waiting' && !event.instead && event.until > pace.waitsUntil) {
    pace.waited += event.until - Math.max(event.at, pace.waitsUntil);
    pace.waitsUntil = event.until;
  } else if (event.type === 'landed' && event.task === PLAN) {
    pace.marks = [workingTime(pace, event.at)];
  } else if (event.type === 'landed' && !choreOf(event.task)) {
    pace.marks = [...pace.marks.slice(-KEPT_LANDINGS), workingTime(pace, event.at)];
  }
}

/** Milliseconds until `remaining` more features have landed. Nothing until there are landings to judge by. */
export function timeLeft(pace: Pace, remaining: number, now: number): number | undefined {
  const { marks } = pace;
  const landings = marks.length - 1;
  if (landings < FEWEST_LANDINGS || remaining <= 0) return undefined;
  const clock = workingTime(pace, now);
  const sinceLast = clock - marks.at(-1)!;
  // A landing that is overdue counts as if it came now, so a stalled run's estimate grows.
  const each = Math.max((marks.at(-1)! - marks[0]!) / landings, (clock - marks[0]!) / (landings + 1));
  return waitLeft(pace, now) + each * remaining - Math.min(sinceLast, each / 2);
}

function workingTime(pace: Pace, at: number): number {
  return at - pace.waited + waitLeft(pace, at);
}

function waitLeft({ waitsUntil }: Pace, at: number): number {
  return Math.max(0, waitsUntil - at);
}
