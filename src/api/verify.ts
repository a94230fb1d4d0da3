import { checkOf, suiteOf } from '../model/suite.ts';
import { numbersOf } from '../plan/criteria.ts';
import type { Feature } from '../plan/feature.ts';
import { isClaimed, isReworded, isSessionsCheck, noSuchFeature, recordOf, type Project } from '../project/project.ts';
import type { Case } from '../protocol/cases.ts';
import type { Check, CheckResult } from '../protocol/job.ts';
import { projectCheck } from '../protocol/layout.ts';
import { UserError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import { byCriterion, type Criterion } from './criteria.ts';
import type { JobOptions } from './options.ts';
import { runChecksNow } from './run-checks.ts';
import { readSnapshot, type Snapshot } from './snapshot.ts';

export interface VerifyOptions extends JobOptions {
  /** The features to check. The default is every one that is marked done, and the project's own check. */
  ids?: string[];
}

export interface CriterionVerdict extends Criterion<Case> {
  /** `skipped` if the check failed before it came to this one. */
  status: 'passed' | 'failed' | 'judged' | 'skipped';
}

export interface Verdict extends Pick<CheckResult, 'output' | 'ms'> {
  /** The feature's id, or `_project`. */
  id: string;
  title: string;
  check?: string;
  /** For `skipped`, `output` says why. */
  status: 'passed' | 'failed' | 'skipped';
  /** Missing if the check is not split by criterion. */
  criteria?: CriterionVerdict[];
  flaky?: boolean;
  /** Paths of screenshots and traces. They last until the next `verify`. */
  evidence: string[];
}

export interface Verification {
  commit: string;
  passed: boolean;
  verdicts: Verdict[];
}

/** Runs checks on `HEAD`, with no model, and changes nothing in the project. */
export async function verify({ ids = [], sandbox, signal, ...options }: VerifyOptions = {}): Promise<Verification> {
  const snapshot = await readSnapshot(options);
  const { repository, project } = snapshot;
  if (!repository || project.unborn)
    throw new UserError(
      `There is no committed plan in ${snapshot.directory} to verify.`,
      'Commit the plan and its checks first.',
    );
  const checks = chosenChecks(snapshot, ids);
  const request = { id: 'verify', commit: project.commit, checks };
  const ran = await runChecksNow({ ...snapshot, repository }, request, { sandbox, signal });
  const results = new Map(ran.map((one) => [one.file, one]));
  const verdictOf = (id: string, title: string, check: string | undefined, why: string): Verdict => {
    const { status, output = why, ms = 0, quirk, evidence = [] } = results.get(check ?? '') ?? {};
    const verdict = status === undefined ? 'skipped' : status === 'passed' ? status : 'failed';
    return {
      id,
      title,
      check,
      status: verdict,
      output,
      ms,
      flaky: quirk === 'flaky' || undefined,
      evidence,
    };
  };
  const features = project.plan!.features.filter(({ id }) => ids.length === 0 || ids.includes(id));
  const shared = checks.filter(({ file }) => file === projectCheck(project.checksFolder));
  const verdicts = [
    ...features.map((feature) => {
      const check = project.checks.get(feature.id);
      const why = !feature.passes
        ? 'Not built yet.'
        : isClaimed(project, feature)
          ? 'Claimed, with no check.'
          : 'A chore, which keeps no check.';
      return asWorded(project, feature, verdictOf(feature.id, feature.title, check, why), results.get(check ?? ''));
    }),
    ...shared.map(({ file }) => verdictOf('_project', "The project's own check", file, '')),
  ];
  return { commit: project.commit, passed: verdicts.every(({ status }) => status !== 'failed'), verdicts };
}

function asWorded(project: Project, feature: Feature, verdict: Verdict, result?: CheckResult): Verdict {
  if (result?.status === 'passed' && isReworded(project, feature) && isSessionsCheck(project, result.file))
    return { ...verdict, status: 'skipped', output: 'Reworded. Its check passes, but is for the earlier criteria.' };
  if (!result || !recordOf(project, feature.id)?.split) return verdict;

  const statusOf = ({ number, cases, verdict: judged }: Criterion<Case>): CriterionVerdict['status'] => {
    if (!numbersOf(feature).includes(number)) return verdict.status;
    if (cases.some(({ status }) => status === 'failed')) return 'failed';
    if (cases.some(({ status }) => status === 'passed')) return 'passed';
    return judged ? 'judged' : result.status === 'invalid' ? 'failed' : 'skipped';
  };
  const criteria = byCriterion(feature, result.cases, result.judged);
  return { ...verdict, criteria: criteria.map((criterion) => ({ ...criterion, status: statusOf(criterion) })) };
}

function chosenChecks({ project, state }: Snapshot, ids: string[]): Check[] {
  const named = (id: string): Check => ({ ...checkOf(project, state, id), retries: 2 });
  for (const id of ids) {
    if (!project.plan!.byId.has(id)) throw noSuchFeature(project, id);
    if (!project.checks.has(id))
      throw new UserError(`${oneLine(id)} has no check yet.`, 'To have a tester write one, type: pawl run');
  }
  if (ids.length > 0) return [...new Set(ids)].map(named);
  // With nothing marked as passing, a green result would say nothing. So every check there is gets its turn.
  const anyPassing = project.plan!.features.some(({ id, passes }) => passes && project.checks.has(id));
  return [...(anyPassing ? [] : Array.from(project.checks.keys(), named)), ...suiteOf(project, state)];
}
