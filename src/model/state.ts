/** The coordinator's memory, folded from the journal. What passes is not here: that is in git. */
import { choreOf } from './chores.ts';
import type { EventOf, SessionStart, StepKind, WaitKind } from './events.ts';
import type { Note } from './messages.ts';
import { newTask, type Task } from './task/task.ts';

/** A check that has failed at random this often is known to be flaky. */
export const FLAKY_TIMES = 2;

export interface Step {
  kind: StepKind;
  tasks: string[];
  startedAt: number;
  session?: SessionStart;
  /** What its session did has been recorded, so there is nothing to salvage. */
  concluded?: boolean;
  /** The name under which attached agents were offered its session. */
  offered?: string;
  agentStarted?: boolean;
  /** It has made a model call. */
  paid?: boolean;
  costUnknown?: boolean;
  advancing?: EventOf<'advancing'>;
  activity?: string;
  machine?: string;
}

export interface Run {
  started?: EventOf<'run-started'>;
  ended?: EventOf<'run-ended'>;
  /** Of its latest event. */
  aliveAt?: number;
  spent: number;
  /** By task. */
  spentOn: Map<string, number>;
  /** Those that have no known price. */
  tokens: number;
  /** Sessions whose cost is not in `spent`, or not all of it. */
  unknownCosts: number;
  coderSessions: number;
  landed: string[];
  stopping: boolean;
  workers?: EventOf<'workers'>;
  /** `times` counts the waits in a row, which grow. */
  waits: Partial<Record<WaitKind, { until: number; reason: string; instead?: string; times: number }>>;
  /** The features that were blocked one after another by the same failure. */
  streak: { signature: string; tasks: string[] };
  /** How many sessions have crashed before they did anything, while no other session has ended. */
  falseStarts?: number;
  /** By task, its sessions in a row that were cut short: all of them, and those that had done work. */
  pauses: Map<string, { all: number; worked: number; reason: string }>;
  /** By task, how often it has failed on a commit of Pawl's own on which it had passed. */
  relapses: Map<string, number>;
  /** The checks that a tester was asked to steady, and whether that has proved to be in vain. */
  steadying: Map<string, boolean>;
}

export interface Quirks {
  alone: boolean;
  flaky: number;
}

export interface State {
  tasks: Map<string, Task>;
  steps: Map<string, Step>;
  /** The commit at which every passing feature's check was last seen to pass. */
  audited?: string;
  /** The commit at which they last did so as in a new clone. */
  thoroughlyAudited?: string;
  /** The commit at which the project's own check was last seen to fail. */
  brokenAt?: string;
  /** The parts of a red batch, to be tried apart. */
  splits: string[][];
  /** By check: whether it passes only alone, and how often it has failed at random. */
  quirks: Map<string, Quirks & { blob: string }>;
  /** Checks for whose sake another has been made to run alone. */
  disturbed: Set<string>;
  /** Flaky checks that have had their one tester. */
  steadied: Set<string>;
  /** Checks that failed lately, the latest first. */
  suspects: string[];
  /** By feature, the tester's verdicts. A proof that comes from 0.1.0 takes them from here. */
  judged: Map<string, string[]>;
  /** What the latest landing went without. Its own task has no next session to tell. */
  landedWithout?: { task: string; leftOut: Task['leftOut'] };
  notes: Note[];
  /** How many there have been. */
  noted: number;
  deniedHosts: Set<string>;
  heard: Set<string>;
  /** The files that a set-up has been asked to write. */
  askedFor: Set<string>;
  additions: number;
  /** Those that runs were given. The same command must go on, and not plan its brief again. */
  briefs: string[];
  /** Rounds of review since a feature of the person's last landed. */
  reviews: number;
  /** The features that have landed since the reviewer's last look. */
  unreviewed: string[];
  /** The features that a reviewer added or reopened, until they land. */
  fromReview: Set<string>;
  landingsSince: { review: number; tidy: number };
  spent: number;
  unknownCosts: number;
  /** The latest run. */
  run: Run;
}

export function newState(): State {
  return {
    tasks: new Map(),
    steps: new Map(),
    splits: [],
    quirks: new Map(),
    disturbed: new Set(),
    steadied: new Set(),
    suspects: [],
    judged: new Map(),
    notes: [],
    noted: 0,
    deniedHosts: new Set(),
    heard: new Set(),
    askedFor: new Set(),
    additions: 0,
    briefs: [],
    reviews: 0,
    unreviewed: [],
    fromReview: new Set(),
    landingsSince: { review: 0, tidy: 0 },
    spent: 0,
    unknownCosts: 0,
    run: newRun(),
  };
}

export function newRun(): Run {
  return {
    spent: 0,
    spentOn: new Map(),
    tokens: 0,
    unknownCosts: 0,
    coderSessions: 0,
    landed: [],
    stopping: false,
    waits: {},
    streak: { signature: '', tasks: [] },
    falseStarts: 0,
    pauses: new Map(),
    relapses: new Map(),
    steadying: new Map(),
  };
}

export function awaitsAgent({ offered, agentStarted, concluded }: Step): boolean {
  return offered !== undefined && !agentStarted && !concluded;
}

export function waitKindOf({ fallback }: SessionStart): WaitKind {
  return fallback ? 'fallback' : 'model';
}

export function isWaiting({ run }: State, on: WaitKind, now: number): boolean {
  return now < (run.waits[on]?.until ?? 0);
}

/** The waits that hold work up. A usage limit does not, while the fallback goes on. */
export function waitsOf(state: State, now: number): { until: number; reason: string }[] {
  const { model, fallback, checks } = state.run.waits;
  const goesOn = model?.instead && !isWaiting(state, 'fallback', now);
  const sessions = goesOn || !isWaiting(state, 'model', now) ? [] : [model, fallback];
  return [...sessions, checks].flatMap((wait) =>
    wait && wait.until > now ? { until: wait.until, reason: wait.reason } : [],
  );
}

export function taskOf(state: State, id: string): Task {
  if (!state.tasks.has(id)) state.tasks.set(id, newTask());
  return state.tasks.get(id)!;
}

/** A chore's cause can go away while its session runs. What that session then does must not bring the chore back. */
export function isClosedChore(state: State, id: string): boolean {
  return choreOf(id) !== undefined && !state.tasks.has(id);
}

export function quirksOf(state: State, check: string, blob: string): Quirks {
  const known = state.quirks.get(check);
  return known && known.blob === blob ? known : { alone: false, flaky: 0 };
}
