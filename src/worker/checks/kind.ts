import { criteriaIn, explainUncovered, uncovered } from '../../protocol/cases.ts';
import type { Check, CheckResult } from '../../protocol/job.ts';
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

/** One run of one check. */
export interface CheckAttempt extends Pick<CheckResult, 'file' | 'status' | 'output' | 'cases' | 'ms' | 'judged'> {
  /** Paths of screenshots and traces. */
  attachments: string[];
}

export function withoutCases(file: string, status: CheckAttempt['status'], output: string): CheckAttempt {
  return { file, status, output, cases: [], ms: 0, judged: [], attachments: [] };
}

/** A run that ended well is no pass if one of its cases failed, or if it leaves out one of `criteria`. */
export function heldTo({ criteria }: Check, attempt: CheckAttempt): CheckAttempt {
  const { file, status, output, cases, judged } = attempt;
  if (status !== 'passed') return attempt;
  // The person's script may print the TAP of some tool whose failures it means to ignore.
  const failed = cases.find((one) => one.status === 'failed' && (criteria || criteriaIn(one.name).length > 0));
  if (failed) return { ...attempt, status: 'failed', output: `${output}\nError: "${failed.name}" failed.`.trim() };

  const missing = uncovered(criteria ?? [], cases, judged);
  if (missing.length > 0) return { ...attempt, status: 'invalid', output: explainUncovered(file, missing, cases) };
  if (criteria && cases.length > 0 && cases.every((one) => one.status === 'empty'))
    return { ...attempt, status: 'invalid', output: 'Every case of the check is skipped.' };
  return { ...attempt, output: '' };
}

/** Checks could not be run at all, which says nothing about the app. */
export class CannotRun extends Error {}

export class AppFailed extends Error {}
