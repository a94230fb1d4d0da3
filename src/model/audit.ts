/** When the branch is audited, and what that comes to. */
import { featureOfCheck, isMarkedWithCheck, isPassing, isReworded, type Project } from '../project/project.ts';
import type { AppFailed, CheckResult } from '../protocol/job.ts';
import { projectCheck } from '../protocol/layout.ts';
import { failuresIn } from '../protocol/results.ts';
import { gistOf } from '../system/text.ts';
import { isBuilt, type Situation } from './agenda.ts';
import type { EventBody } from './events.ts';
import type { State } from './state.ts';
import { describeFailures, suiteOf } from './suite.ts';
import { firstError } from './task/blame.ts';
import { needOf } from './task/next.ts';
import type { Setback } from './task/parts.ts';
import { resolveTask } from './task/resolve.ts';

const lackingRecords = new WeakMap<Project, boolean>();

/** Pawl has not run the checks on this commit, or its proofs do not say what its plan does. */
export function isAuditDue(project: Project, state: State): boolean {
  if (!lackingRecords.has(project)) {
    const differs = project.plan!.features.some(
      (feature) =>
        isReworded(project, feature) || (isMarkedWithCheck(project, feature) && !isPassing(project, feature)),
    );
    lackingRecords.set(project, project.proofs.unsaved || differs);
  }
  return state.audited !== project.commit || lackingRecords.get(project)!;
}

/** Before Pawl says Done, it sees the checks pass as in a new clone. */
export function isThoroughAuditDue(situation: Omit<Situation, 'now'>): boolean {
  const { project, state, rules } = situation;
  if (rules.planOnly || state.thoroughlyAudited === project.commit || !isBuilt(situation)) return false;
  return suiteOf(project, state).length > 0;
}

/** What has to be reopened whatever the checks say: features that were reworded, and claims that a tester refuted. */
export function reopenedOnPaper(state: State, project: Project): Map<string, Setback> {
  const reopened = new Map<string, Setback>();
  for (const feature of project.plan!.features) {
    const task = state.tasks.get(feature.id);
    if (isReworded(project, feature)) {
      const summary = 'Its criteria are not the ones that were proven.';
      reopened.set(feature.id, { reason: 'reworded', summary, detail: '' });
    } else if (task && needOf(resolveTask(project, state, feature.id)) === 'audit') {
      reopened.set(
        feature.id,
        task.setback ?? { reason: 'check', summary: 'It was marked done while it was being built.', detail: '' },
      );
    }
  }
  return reopened;
}

/** Adds the features whose checks failed to `reopened`. If there are any, it returns nothing: the audit goes on. */
export function afterAudit(
  tip: Project,
  results: CheckResult[],
  reopened: Map<string, Setback>,
  thorough?: boolean,
): EventBody[] | undefined {
  const where = thorough ? 'by itself, on a clean install of the branch' : 'on the branch';
  const failures = failuresIn(results);
  const shared = failures.find(({ file }) => file === projectCheck(tip.checksFolder));
  const regressed = failures.filter((failure) => failure !== shared);
  for (const failure of regressed) {
    const summary = `Its check fails ${where}: ${firstError(failure)}`;
    const setback: Setback = {
      reason: 'check',
      summary,
      ...describeFailures([failure]),
      failedAt: tip.commit,
      thorough,
    };
    reopened.set(featureOfCheck(tip, failure.file)!, setback);
  }
  if (regressed.length > 0) return undefined;

  const broken: Setback | undefined = shared && {
    reason: 'project-check',
    summary: `${shared.file} fails ${where}.`,
    ...describeFailures([shared]),
    thorough,
  };
  return [
    ...Array.from(reopened, ([task, setback]) => ({ type: 'reopened' as const, task, setback })),
    { type: 'audited', commit: tip.commit, broken, thorough: thorough && !broken },
  ];
}

/** The app of Pawl's own commit does not start on an install that was made from nothing. A coder gets to mend that. */
export function failsToStart({ commit }: Project, { detail }: AppFailed): EventBody {
  const summary = `The app does not start on a clean install: ${gistOf(detail)}`;
  return { type: 'audited', commit, broken: { reason: 'app', summary, detail, thorough: true } };
}
