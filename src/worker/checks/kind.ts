import type { CheckResult } from '../../protocol/job.ts';
import type { Assignment } from '../../protocol/messages.ts';
import type { App } from '../app.ts';

export interface CheckKind {
  owns: (file: string) => boolean;
  opensPages: boolean;
  run: (run: CheckRun) => Promise<void>;
}

/** One run of some checks against the app as it is. Checks that the signal cuts short are not reported. */
export interface CheckRun {
  assignment: Assignment;
  app: App;
  files: string[];
  width: number;
  stopAtFailure: boolean;
  /** What a browser check leaves: a screenshot in any case, or a trace and a screenshot if it fails. */
  keep: { screenshot: boolean; trace: boolean };
  signal: AbortSignal;
  onAttempt: (attempt: CheckAttempt) => void;
}

/** A test of a spec, or else the check as a whole, named by its file. */
export interface Case extends Pick<CheckResult, 'status' | 'output'> {
  name: string;
}

/** One run of one check. It ends at the first case that does not pass. */
export interface CheckAttempt extends Pick<CheckResult, 'file' | 'ms' | 'judged'> {
  cases: Case[];
  /** Paths of screenshots and traces. */
  attachments: string[];
}

export function wholeCheck(file: string, status: Case['status'], output: string, ms = 0): CheckAttempt {
  return { file, cases: [{ name: file, status, output }], ms, judged: [], attachments: [] };
}

/** A check passes if it has cases, and they all do. */
export function verdictOf({ cases }: CheckAttempt): Pick<CheckResult, 'status' | 'output'> {
  if (cases.length === 0) return { status: 'invalid', output: 'The check holds no test.' };
  const { status, output } = cases.find((one) => one.status !== 'passed') ?? cases[0]!;
  return { status, output };
}

/** Checks could not be run at all, which says nothing about the app. */
export class CannotRun extends Error {}

export class AppFailed extends Error {}
