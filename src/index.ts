import type { RunResult } from './api/build.ts';
import type { RunOptions } from './api/options.ts';
import { runProject } from './api/run.ts';
import { Notifier } from './views/notifications/notifier.ts';

export { next, type Next, type NextOptions } from './api/attached/next.ts';
export { AttachedSession } from './api/attached/session.ts';
export type { RunResult } from './api/build.ts';
export type { JobOptions, ProjectOptions, RunOptions } from './api/options.ts';
export { pullRequest, type PullRequest, type PullRequestOptions } from './api/pull-request/pull-request.ts';
export { status } from './api/snapshot.ts';
export type { FeatureState, FeatureStatus, Status } from './api/status.ts';
export { steer, type Steered } from './api/steer.ts';
export { verify, type CriterionVerdict, type Verdict, type Verification, type VerifyOptions } from './api/verify.ts';
export type { Outcome, PawlEvent, SteeringBody } from './model/events.ts';
export type { Setback } from './model/task/parts.ts';
export type { Role, TranscriptEntry } from './protocol/job.ts';
export type { SettingsFile } from './settings/schema.ts';
export { UserError } from './system/errors.ts';

/**
 * Plans the project if it has no plan, and builds until it is done or has to stop. What is wrong before it starts is
 * thrown as a UserError, with nothing changed. From the `run-started` event on, it resolves with the outcome.
 */
export function run(options: RunOptions = {}): Promise<RunResult> {
  return runProject(options, Notifier);
}
