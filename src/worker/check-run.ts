import type { CheckResult } from '../jobs/job.ts';
import type { App } from './app.ts';
import type { Assignment } from './protocol.ts';

/** One run of some checks against the app as it is. Checks that the signal cuts short get no outcome. */
export interface CheckRun {
  assignment: Assignment;
  app: App;
  files: string[];
  width: number;
  stopAtFailure: boolean;
  /** What a browser check leaves: a screenshot in any case, or a trace and a screenshot if it fails. */
  keep: { screenshot: boolean; trace: boolean };
  signal: AbortSignal;
  onOutcome: (outcome: Outcome) => void;
}

export interface Outcome extends Pick<CheckResult, 'file' | 'status' | 'output' | 'ms' | 'judged'> {
  /** Paths of screenshots and traces. */
  attachments: string[];
}

/** Checks could not be run at all, which says nothing about the app. */
export class CannotRun extends Error {}

export class AppFailed extends Error {}
