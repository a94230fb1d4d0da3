/**
 * A task's state machine is this folder, and is pure:
 *
 * - `parts` and this file: what is known of a task, and what each setback costs it;
 * - `resolve`: which of that still holds on a given commit;
 * - `next`: which step it needs, and where its next session starts;
 * - `ending`, `builder` and `tester`: the event that a session's end comes to;
 * - `proof`, `revision`, `blame` and `wobble`: the events that a run of its checks comes to;
 * - `second-look`: which checks its coder has read;
 * - `fold`: what each event does to it.
 */
import type { Project } from '../../project/project.ts';
import type { Role } from '../../protocol/job.ts';
import type { EventOf } from '../events.ts';
import type { CheckFile, Comparison, Draft, Repairs, Setback, SetbackReason, Trial, Wording, Work } from './parts.ts';

/** How often an unfinished session, a merge conflict or a faulty check goes uncharged. */
const FREE_TIMES = 3;

/** Where one task stands between steps. It exists from the task's first event until it lands. */
export interface Task {
  /** `build` needs a builder, `submit` goes on towards the gate, and `dispute` needs a tester's ruling. */
  next: 'build' | 'submit' | 'dispute';
  /** Attempts charged. */
  attempts: number;
  uncharged: { unfinished: number; conflict: number; check: number };
  /** The attempts that were charged for failing checks, which a ruling may yet find at fault. */
  charges: { reason: SetbackReason; checks: string[] }[];
  /** Testers who left no usable check. */
  testerFailures: number;
  /** Red gates in a row that the branch would have failed without it. */
  blamelessFailures: number;

  /** The feature that all this is about. */
  wording?: Wording;
  work?: Work;
  /** The candidates on which the work began, until they land. If the code of one changes first, the footing `hasMoved`. */
  standsOn?: { tasks: string[]; hasMoved?: boolean };
  draft?: Draft;
  repairs?: Repairs;
  /** The latest change to `repairs`, until it is proven. If it is unusable, they are as `before` again. */
  revision?: { duty: 'ruling' | 'second-look'; before?: Repairs; checks: Caught };
  /** The latest, which may be of earlier work or an earlier version of a check. */
  trial?: Trial;
  comparison?: Comparison;
  /** For an entry of the kind `chore`: the commit of the work against which a tester left no failing check. */
  unopposed?: string;
  /** The change to the project's tests that a tester has accepted. */
  accepted?: { digest: string; text: string };
  secondLook: SecondLook;
  dispute?: { checks: string[]; detail: string };
  /** The checks on which a tester has ruled for this work. */
  ruled: string[];
  /** Those that a ruling has changed. */
  repaired: string[];

  /** Why the builder's last try came back, and why the tester's did. */
  setback?: Setback;
  testerSetback?: Setback;
  /** The last tester's check, if it was not accepted. */
  rejected?: CheckFile[];
  /** What the last tester had written when it was cut short. */
  begun?: CheckFile[];
  /** What a reviewer found wrong. */
  finding?: string;
  /** What was not taken from the last builder, and from the last tester. */
  leftOut: { builder?: EventOf<'left-out'>; tester?: EventOf<'left-out'> };
  /** What a chore was asked to do. */
  request?: string;
  /** The request is a brief, and so is added to the project's own. */
  isBrief?: boolean;
  features?: string[];
  lacks?: string[];
  /** How often the project's own check has objected to its testers' files. */
  complaints?: number;
  answers: { question: string; answer: string }[];

  blocked?: { question: boolean; text: string };
  skipped?: boolean;
  /** It passed once, so it goes before new work. */
  reopened?: boolean;
}

/** By check, the commit on which it failed, or an empty text if that is not known. */
export type Caught = Record<string, string>;

export interface SecondLook {
  /** The checks that a coder is shown as failing. */
  caught: Caught;
  /** Those for which it has changed the code since. */
  owed: Caught;
  /** The commit of the work that has passed the gate, and now waits for the tester. */
  dueFor?: string;
  /** The commit that passed the gate with that work. */
  green?: string;
  /** The checks that have had one. */
  done: string[];
}

export function newTask(): Task {
  return {
    next: 'build',
    attempts: 0,
    uncharged: { unfinished: 0, conflict: 0, check: 0 },
    charges: [],
    secondLook: { caught: {}, owed: {}, done: [] },
    testerFailures: 0,
    blamelessFailures: 0,
    ruled: [],
    repaired: [],
    leftOut: {},
    answers: [],
  };
}

export function isSameFeature(a: Wording, b: Wording): boolean {
  return a.title === b.title || a.criteria === b.criteria;
}

export function sideOf(role: Role): keyof Task['leftOut'] {
  return role === 'tester' ? 'tester' : 'builder';
}

/** What each ending costs, and what the next session starts from. */
export function turnBack(task: Task, setback: Setback): void {
  if (setback.reason === 'no-usable-check') return failTester(task, setback);
  if (isCharged(task, setback)) {
    task.attempts++;
    if (setback.checks) task.charges.push({ reason: setback.reason, checks: setback.checks });
  }
  task.setback = setback;
  task.next = 'build';
  task.dispute = undefined;
  task.blamelessFailures = 0;
  if (setback.reason === 'crash' || setback.reason === 'time-out') task.work = undefined;
}

/** A ruling was made for one piece of work, and does not outlive it. The cases of a second look do. */
export function dropRulings(task: Task): void {
  if (task.secondLook.done.length === 0) Object.assign(task, { repairs: undefined, revision: undefined, repaired: [] });
}

/** The charges that go if `checks` were at fault. */
export function refundsFor({ charges, uncharged }: Task, checks: string[]): Task['charges'] {
  const wrong = charges.filter((charge) => charge.checks.every((check) => checks.includes(check)));
  return wrong.slice(0, FREE_TIMES - uncharged.check);
}

export function refund(task: Task, checks: string[]): void {
  const refunds = refundsFor(task, checks);
  task.charges = task.charges.filter((charge) => !refunds.includes(charge));
  task.attempts -= refunds.length;
  task.uncharged.check += refunds.length;
}

function isCharged(task: Task, { reason, progressed }: Setback): boolean {
  switch (reason) {
    case 'unfinished':
      return !progressed || ++task.uncharged.unfinished > FREE_TIMES;
    case 'conflict':
      return !task.standsOn && ++task.uncharged.conflict > FREE_TIMES;
    case 'crash':
    case 'time-out':
      return true;
    default:
      return !task.work?.unearned && !task.standsOn;
  }
}

/** The same candidate goes to another tester. `checks` names the work of the last one that has to go. */
function failTester(task: Task, setback: Setback): void {
  task.testerFailures++;
  if (setback.complaint) task.complaints = (task.complaints ?? 0) + 1;
  task.testerSetback = setback;
  const [check] = setback.checks ?? [];
  if (!check) return;
  const { revision, draft } = task;
  if (revision && (check !== draft?.check || task.repairs?.checks.includes(check))) {
    task.repairs = revision.before;
    if (revision.duty === 'ruling' && task.dispute) task.next = 'dispute';
    if (revision.duty === 'second-look') Object.assign(task.secondLook.owed, revision.checks);
  } else {
    task.rejected = [task.repairs, draft].find((one) => one?.files.some(({ path }) => path === check))?.files;
    task.draft = task.repairs = task.trial = undefined;
  }
  task.revision = undefined;
  task.ruled = [];
}

/** A fresh allowance. The work, the check and the last failure stay. */
export function forgive(task: Task): void {
  const { attempts, uncharged, charges, testerFailures, blamelessFailures } = newTask();
  const allowance = { attempts, uncharged, charges, testerFailures, blamelessFailures };
  Object.assign(task, { ...allowance, blocked: undefined, skipped: false });
}

/** It starts from the branch again. What it has been charged, and what it was told, stay. */
export function forgetWork(task: Task): void {
  task.work = task.draft = task.repairs = task.revision = task.trial = task.rejected = task.dispute = undefined;
  task.begun = undefined;
  task.next = 'build';
  task.leftOut = {};
  delete task.setback?.saved;
}

/** Stands in where a task goes on without a builder's session. */
export function noWork(project: Project): Work {
  return { base: project.commit, commit: project.commit, notes: '', unearned: true };
}
