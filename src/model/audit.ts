/** What an audit of the branch comes to. */
import { featureOfCheck, isReworded, isSessionsCheck, type Project } from '../project/project.ts';
import type { CheckResult } from '../protocol/job.ts';
import { projectCheck } from '../protocol/layout.ts';
import type { EventBody, Setback } from './events.ts';
import type { State } from './state.ts';
import { describeFailures, failuresIn } from './suite.ts';
import { firstError } from './task/blame.ts';
import { needOf } from './task/next.ts';
import { resolveTask } from './task/resolve.ts';

/** What has to be reopened whatever the checks say: features that were reworded, and claims that a tester refuted. */
export function reopenedOnPaper(
  state: State,
  project: Project,
): { reopened: Map<string, Setback>; outdated: string[] } {
  const reopened = new Map<string, Setback>();
  const outdated: string[] = [];
  for (const feature of project.plan!.features) {
    const check = project.checks.get(feature.id);
    const task = state.tasks.get(feature.id);
    if (check && isReworded(project, feature) && (feature.passes || isSessionsCheck(project, check))) {
      reopened.set(feature.id, {
        reason: 'reworded',
        summary: 'Its criteria were reworded after it was proven.',
        detail: '',
      });
      if (isSessionsCheck(project, check)) outdated.push(check);
    } else if (task && needOf(resolveTask(project, state, feature.id)) === 'audit') {
      reopened.set(
        feature.id,
        task.setback ?? { reason: 'check', summary: 'It was marked done while it was being built.', detail: '' },
      );
    }
  }
  return { reopened, outdated };
}

/** Adds the features whose checks failed to `reopened`. If there are any, it returns nothing: the audit goes on. */
export function afterAudit(
  tip: Project,
  results: CheckResult[],
  reopened: Map<string, Setback>,
): EventBody[] | undefined {
  const failures = failuresIn(results);
  const shared = failures.find(({ file }) => file === projectCheck(tip.checksFolder));
  const regressed = failures.filter((failure) => failure !== shared);
  for (const failure of regressed) {
    const summary = `Its check fails on the branch: ${firstError(failure)}`;
    reopened.set(featureOfCheck(tip, failure.file)!, { reason: 'check', summary, ...describeFailures([failure]) });
  }
  if (regressed.length > 0) return undefined;

  const broken: Setback | undefined = shared && {
    reason: 'project-check',
    summary: `${shared.file} fails on the branch.`,
    ...describeFailures([shared]),
  };
  return [
    ...Array.from(reopened, ([task, setback]) => ({ type: 'reopened' as const, task, setback })),
    { type: 'audited', commit: tip.commit, broken },
  ];
}
