/**
 * A task's state machine is this folder, and is pure:
 *
 * - this file: what is known of a task, and what each setback costs it;
 * - `resolve`: which of that still holds on a given commit;
 * - `next`: which step it needs, and where its next session starts;
 * - `ending`, `builder` and `tester`: the event that a session's end comes to;
 * - `proof` and `blame`: the events that a run of its checks comes to;
 * - `fold`: what each event does to it.
 */
import type { Project } from '../../project/project.ts';
import type { Role } from '../../protocol/job.ts';
import type { Draft, EventOf, Repairs, Setback, Work } from '../events.ts';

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
  testerFailures: number;
  /** Red gates in a row that the branch would have failed without it. */
  blamelessFailures: number;

  work?: Work;
  draft?: Draft;
  repairs?: Repairs;
  dispute?: { checks: string[]; detail: string };
  /** The checks on which a tester has ruled for this work. */
  ruled: string[];

  /** Why the builder's last try came back, and why the tester's did. */
  setback?: Setback;
  testerSetback?: Setback;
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
    testerFailures: 0,
    blamelessFailures: 0,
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
  if (setback.reason === 'no-usable-check') return failTester(task, setback);
  task.attempts += Number(isCharged(task, setback));
  task.setback = setback;
  task.next = 'build';
  task.dispute = undefined;
  task.blamelessFailures = 0;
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
function failTester(task: Task, setback: Setback): void {
  task.testerFailures++;
  task.testerSetback = setback;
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
  const { attempts, uncharged, testerFailures, blamelessFailures } = newTask();
  Object.assign(task, { attempts, uncharged, testerFailures, blamelessFailures, blocked: undefined, skipped: false });
}

/** It starts from the branch again. What it has been charged, and what it was told, stay. */
export function forgetWork(task: Task): void {
  task.work = task.draft = task.repairs = task.dispute = undefined;
  task.next = 'build';
  task.leftOut = {};
  delete task.setback?.saved;
}

/** Stands in where a task goes on without a builder's session. */
export function noWork(project: Project): Work {
  return { base: project.commit, commit: project.commit, notes: '', unearned: true };
}
