import type { Role } from '../jobs/job.ts';
import type { Draft, EventOf, Repairs, Setback, Work } from './events.ts';

/** How often an unfinished session, or a merge conflict, goes uncharged. */
const FREE_TIMES = 3;

/** Where one task stands between steps. It exists from the task's first event until it lands. */
export interface Task {
  /** `build` needs a builder, `submit` goes on towards the gate, and `dispute` needs a tester's ruling. */
  next: 'build' | 'submit' | 'dispute';
  /** Attempts charged. */
  attempts: number;
  uncharged: { unfinished: number; conflict: number };
  /** Testers who left no usable check. */
  misses: number;
  excuses: number;

  work?: Work;
  draft?: Draft;
  repairs?: Repairs;
  dispute?: { checks: string[]; detail: string };
  /** The checks on which a tester has ruled for this work. */
  ruled: string[];

  /** Why the builder's last try came back, and why the tester's did. */
  setback?: Setback;
  miss?: Setback;
  /** What was not taken from the last builder, and from the last tester. */
  leftOut: { builder?: EventOf<'left-out'>; tester?: EventOf<'left-out'> };
  /** What a chore was asked to do. */
  request?: string;
  answers: { question: string; answer: string }[];

  blocked?: { question: boolean; text: string };
  skipped?: boolean;
  /** It passed once, so it goes before new work. */
  reopened?: boolean;
}

export function newTask(): Task {
  return {
    next: 'build',
    attempts: 0,
    uncharged: { unfinished: 0, conflict: 0 },
    misses: 0,
    excuses: 0,
    ruled: [],
    leftOut: {},
    answers: [],
  };
}

export function sideOf(role: Role): keyof Task['leftOut'] {
  return role === 'tester' ? 'tester' : 'builder';
}

/** What each ending costs, and what the next session starts from. */
export function turnBack(task: Task, setback: Setback): void {
  if (setback.reason === 'no-usable-check') return missTester(task, setback);
  task.attempts += Number(isCharged(task, setback));
  task.setback = setback;
  task.next = 'build';
  task.dispute = undefined;
  task.excuses = 0;
  if (setback.reason === 'crash' || setback.reason === 'time-out') task.work = task.repairs = undefined;
}

function isCharged(task: Task, { reason, progressed }: Setback): boolean {
  switch (reason) {
    case 'unfinished':
      return !progressed || ++task.uncharged.unfinished > FREE_TIMES;
    case 'conflict':
      return ++task.uncharged.conflict > FREE_TIMES;
    case 'crash':
    case 'time-out':
      return true;
    default:
      return !task.work?.unearned;
  }
}

/** The same candidate goes to another tester. `checks` names the work of the last one that has to go. */
function missTester(task: Task, setback: Setback): void {
  task.misses++;
  task.miss = setback;
  const [check] = setback.checks ?? [];
  if (!check) return;
  if (task.repairs && task.dispute && (task.repairs.checks.includes(check) || check !== task.draft?.check)) {
    task.next = 'dispute';
  } else {
    task.draft = undefined;
  }
  task.repairs = undefined;
  task.ruled = [];
}

/** A fresh allowance. The work, the check and the last failure stay. */
export function forgive(task: Task): void {
  const { attempts, uncharged, misses, excuses } = newTask();
  Object.assign(task, { attempts, uncharged, misses, excuses, blocked: undefined, skipped: false });
}

/** It starts from the branch again. What it has been charged, and what it was told, stay. */
export function forgetWork(task: Task): void {
  task.work = task.draft = task.repairs = task.dispute = undefined;
  task.next = 'build';
  task.leftOut = {};
  delete task.setback?.saved;
}
