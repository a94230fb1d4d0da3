/**
 * The one event stream. The journal stores it, the coordinator's state is folded from it, and every view reads it.
 *
 * A *task* is a feature, named by its id, or a chore of Pawl's own, named `pawl:…`. A *step* is one decision being
 * carried out: a session, a proof, a gate run or an audit.
 */
import type { Proof } from '../project/proofs.ts';
import type { Role } from '../protocol/job.ts';
import type { LeftOut } from '../protocol/left-out.ts';
import type {
  CheckFile,
  Comparison,
  Draft,
  Duty,
  Repairs,
  Seen,
  Setback,
  SetbackReason,
  Trial,
  Wording,
  Work,
} from './task/parts.ts';

/** Stands in each `run-started` event. It goes up when an older Pawl could misread the journal. */
export const JOURNAL_FORMAT = 2;

export type PawlEvent = EventBody & { /** Milliseconds since 1970. */ at: number };

export type EventOf<Type extends PawlEvent['type']> = Extract<PawlEvent, { type: Type }>;

export type EventBody = RunEvent | StepEvent | TaskEvent | CheckEvent | Steering;

export type RunEvent =
  | {
      type: 'run-started';
      format: number;
      version: string;
      planFile: string;
      billing: string[];
      /** A digest of the agents' programs and models, which tells when the person has changed them. */
      agents?: string;
      /** If it was named with `--branch`. */
      branch?: string;
      sandbox: boolean;
      limits: Limits;
    }
  | { type: 'run-ended'; outcome: Outcome; message: string }
  /** The branch has moved, or the run has just read it. */
  | { type: 'progress'; total: number; passing: number; claimed: number }
  | { type: 'planned'; added: number; total: number; depth: number; width: number }
  /** Meanwhile, sessions go on with the agent named in `instead`, if there is one. */
  | { type: 'waiting'; kind: WaitKind; until: number; reason: string; instead?: string }
  | { type: 'host-denied'; host: string }
  /** With a queue: who is there to take jobs, and why nobody is. */
  | { type: 'workers'; machines: string[]; problem?: string }
  | { type: 'notice'; text: string };

export type StepEvent =
  | { type: 'step-started'; step: string; kind: StepKind; tasks: string[] }
  | { type: 'session-started'; step: string; session: SessionStart }
  | { type: 'assigned'; step: string; machine: string }
  /** It waits for an attached agent, which knows it by the name `session`. */
  | { type: 'offered'; step: string; session: string }
  /** A session whose check already passes ends without this. */
  | { type: 'agent-started'; step: string }
  | { type: 'activity'; step: string; text: string }
  | { type: 'features'; step: string; features: { id: string; title: string }[] }
  /**
   * The change since the step's last such event. `tokens` have no known price, and go down again if the agent gives a
   * figure for them. While there are any, the session's cost is `unknown`.
   */
  | { type: 'spent'; step: string; usd: number; tokens?: number; unknown?: boolean; model?: string }
  /** What Pawl did not take from the step's session: the first `files` of `total`. `saved` is the attempt's commit. */
  | { type: 'left-out'; step: string; saved: string; files: LeftOut[]; total: number }
  /** The branch is about to move. If it does, `outcome` is what happened, even if Pawl is killed before it can say so. */
  | { type: 'advancing'; step: string; from?: string; to: string; outcome: EventBody[] }
  | { type: 'step-ended'; step: string };

export type TaskEvent =
  /**
   * A review names its `features`. Unless it is `periodic`, it is held because everything passes. A set-up names the
   * files that the project `lacks`, if that is its cause.
   */
  | { type: 'requested'; task: string; text: string; features?: string[]; periodic?: boolean; lacks?: string[] }
  /** A further brief, for a project that has a plan. */
  | { type: 'briefed'; text: string }
  /** `dropped` lists the first changes that are not part of the work. */
  | { type: 'submitted'; step: string; task: string; work: Work; dropped: string[] }
  | { type: 'check-written'; step: string; task: string; work: Work; draft: Draft }
  /** What testers wrote has passed with the work, and failed without it. `proof` is for the task's own check. */
  | { type: 'proved'; step: string; task: string; proof?: Proof; output: string; trial?: Trial; seen?: Seen[] }
  /** A tester has left no failing check against an entry of the kind `chore`. */
  | { type: 'unopposed'; step: string; task: string }
  /** The tree that the work would land on has changed, and what was seen without the work is no longer so. */
  | { type: 'proof-outdated'; step: string; task: string }
  /** The checks that run them have run with the branch's versions of the tests that the work changes. */
  | { type: 'tests-compared'; step: string; task: string; comparison: Comparison }
  | { type: 'tests-accepted'; step: string; task: string; digest: string; text: string }
  /** The gate is green, but the coder has read every case of these checks. */
  | { type: 'second-look-due'; step: string; task: string; checks: string[]; green: string }
  /** `repairs` are there if the tester added cases. */
  | { type: 'looked-again'; step: string; task: string; checks: string[]; repairs?: Repairs }
  /** The checks were at fault. `refunded` says why the attempts were charged that now are not. */
  | { type: 'dispute-won'; step: string; task: string; checks: string[]; refunded: SetbackReason[] }
  | { type: 'disputed'; step: string; task: string; checks: string[]; detail: string }
  | { type: 'checks-repaired'; step: string; task: string; work: Work; repairs: Repairs }
  | { type: 'turned-back'; step: string; task: string; setback: Setback; work?: Work }
  | { type: 'asked'; step: string; task: string; text: string; work?: Work }
  /** The session was cut short through no fault of its own. A tester says if it `worked`, and what it had `begun`. */
  | { type: 'paused'; step: string; task: string; reason: string; work?: Work; worked?: boolean; begun?: CheckFile[] }
  /** The gate was red, but the check fails without this candidate too. */
  | { type: 'excused'; step: string; task: string; check: string; steady: boolean }
  | { type: 'split'; step: string; groups: string[][] }
  | {
      type: 'landed';
      step: string;
      task: string;
      title: string;
      commit: string;
      tip: string;
      evidence: string[];
      judged: string[];
      /** The features that it adds to the plan. */
      added?: string[];
    }
  | { type: 'blocked'; task: string; text: string; signature: string }
  /** A chore ended with nothing to land. */
  | { type: 'dropped'; task: string; text: string; failed?: boolean }
  /** The feature has changed since work on it began. With no `wording`, it is gone, or another has taken its id. */
  | { type: 'reworded'; task: string; wording?: Wording }
  /** git no longer has the task's saved work. */
  | { type: 'lost'; task: string }
  | { type: 'reopened'; task: string; setback: Setback }
  /**
   * Every passing feature's check passed at this commit. `broken` is set if the project's own check did not. If it was
   * `thorough`, each ran by itself on a fresh app, with dependencies that were installed from nothing.
   */
  | { type: 'audited'; commit: string; broken?: Setback; thorough?: boolean };

/** What is learned about a check holds for one version of it, its `blob`. */
export interface CheckEvent {
  type: 'check-collides' | 'check-flaky';
  check: string;
  blob: string;
  /** The check that fails beside this one, if it is not this one that fails. */
  disturbs?: string;
}

/** What the person said. `id` makes sure that it counts once. */
export type Steering = SteeringBody & { id: string; wording?: Wording };

export type SteeringBody =
  | { type: 'add'; text: string }
  | { type: 'note'; text: string }
  | { type: 'answer'; task: string; text: string }
  | { type: 'retry'; task: string }
  | { type: 'skip'; task: string }
  | { type: 'stop' }
  /** Takes back a note or an addition, by its id in the status, or the word `stop`. */
  | { type: 'withdraw'; message: string };

const STEERING = { add: 1, note: 1, answer: 1, retry: 1, skip: 1, stop: 1, withdraw: 1 } satisfies Record<
  Steering['type'],
  1
>;

export function isSteering<Event extends EventBody>(event: Event): event is Extract<Event, Steering> {
  return Object.hasOwn(STEERING, event.type);
}

export type StepKind = Role | 'proof' | 'gate' | 'audit';

export type WaitKind = 'model' | 'fallback' | 'checks';

export type Outcome =
  | 'done'
  | 'planned'
  | 'blocked'
  | 'stopped'
  | 'out-of-budget'
  | 'out-of-iterations'
  | 'same-failure'
  | 'needs-you'
  | 'interrupted';

export interface Limits {
  jobs: number;
  attempts: number;
  budget?: number;
  maxIterations?: number;
  sessionTimeout: number;
  trustClaims: boolean;
  planOnly?: boolean;
}

export interface SessionStart {
  task: string;
  wording?: Wording;
  role: Role;
  duty?: Duty;
  attempt: number;
  agent: string;
  /** Its model calls go through Pawl, which counts them. */
  metered?: boolean;
  /** It is the `fallback` agent. */
  fallback?: boolean;
  /** For a tester of claims: the further features whose checks it may write. */
  also?: { task: string; wording: Wording }[];
  /** The commit that the work builds on: the branch's, or one at the gate that adds the candidates in `standsOn`. */
  base: string;
  standsOn?: string[];
  /** What the workspace held: `base`, plus earlier work and checks. */
  commit: string;
  /** Where the tree that the session leaves is kept. */
  ref: string;
  /** It started from the work of an earlier session. */
  resumed: boolean;
  /** Files that hold conflict markers at the start. */
  conflicts: string[];
}
