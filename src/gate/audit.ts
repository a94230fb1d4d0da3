import { UserError } from '../errors.ts';
import type { AppFailed } from '../jobs/job.ts';
import type { EventBody, Setback } from '../journal/events.ts';
import { adopt, setPasses } from '../plan/edit.ts';
import { projectCheck } from '../project/layout.ts';
import { featureOfCheck, isReworded, isSessionsCheck, type Project } from '../project/project.ts';
import { trailersFor } from '../project/proofs.ts';
import { writeCommit, type Edit } from '../repo/commit.ts';
import type { Context } from '../run/context.ts';
import { needOf, standingOf } from '../run/needs.ts';
import { listed, oneLine } from '../text.ts';
import { firstError } from './blame.ts';
import { runChecks } from './checker.ts';
import { describeFailures, failuresIn, quirksIn, suiteOf } from './suite.ts';

/** Proves a commit that Pawl did not make, and reopens whatever no longer holds on it. */
export async function audit(context: Context, step: string): Promise<void> {
  const { runner, settings, state, head } = context;
  const start = head.project;
  const adopted = await withAdoptedPlan(context, start);
  const { reopened, outdated } = reopenedOnPaper(context, adopted);

  // The commit that reopens features is itself tested, like any other that the branch moves to.
  for (let round = 0; ; round++) {
    const tip = await withReopened(context, adopted, reopened, outdated);
    const checks = suiteOf(tip, state);
    const request = {
      id: `${step}-${round}`,
      commit: tip.commit,
      branch: tip.commit,
      checks,
      expect: 'pass',
      failFast: false,
    } as const;
    const result = await runChecks(runner, settings, request, context.watch(step, checks.length));
    if (result.kind === 'interrupted') return;
    if (result.kind === 'unable') return context.couldNotRun(result);
    if (result.kind === 'app-failed') throw appDoesNotStart(result);
    for (const event of quirksIn(result.results, tip)) context.record(event);

    const failures = failuresIn(result.results);
    const shared = failures.find(({ file }) => file === projectCheck(tip.checksFolder));
    const regressed = failures.filter((failure) => failure !== shared);
    for (const failure of regressed) {
      const summary = `Its check fails on the branch: ${firstError(failure)}`;
      reopened.set(featureOfCheck(tip, failure.file)!, { reason: 'check', summary, ...describeFailures([failure]) });
    }
    if (regressed.length > 0) continue;

    const broken: Setback | undefined = shared && {
      reason: 'project-check',
      summary: `${shared.file} fails on the branch.`,
      ...describeFailures([shared]),
    };
    const outcome: EventBody[] = [
      ...Array.from(reopened, ([task, setback]) => ({ type: 'reopened' as const, task, setback })),
      { type: 'audited', commit: tip.commit, broken },
    ];
    if (tip === start) outcome.forEach((event) => context.record(event));
    else await head.advance(step, start, tip, outcome, context.halted);
    return;
  }
}

export function appDoesNotStart({ detail, lacks = [] }: AppFailed): UserError {
  const advice =
    lacks.length > 0
      ? [...lacks, 'Commit the change. To try it as a job runs it, type: pawl verify']
      : [
          'Fix init.sh and commit it. By hand, it runs as: PORT=3000 DATA_DIR=$(mktemp -d) bash init.sh',
          'To try it as a job runs it, type: pawl verify',
        ];
  return new UserError(`The app does not start from a clean checkout of HEAD. ${detail}`, advice.join('\n'));
}

/** What has to be reopened whatever the checks say: features that were reworded, and claims that a tester refuted. */
function reopenedOnPaper({ state }: Context, project: Project): { reopened: Map<string, Setback>; outdated: string[] } {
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
    } else if (task && needOf(standingOf(project, state, feature.id)) === 'audit') {
      reopened.set(
        feature.id,
        task.setback ?? { reason: 'check', summary: 'It was marked done while it was being built.', detail: '' },
      );
    }
  }
  return { reopened, outdated };
}

async function withAdoptedPlan(context: Context, project: Project): Promise<Project> {
  const text = adopt(project.plan!);
  if (text === project.plan!.text) return project;
  return commitOn(
    context,
    project,
    'chore: adopt the plan\n\nEach feature gets the "id" and "passes" that it lacked.',
    [{ path: project.planFile, text }],
  );
}

async function withReopened(
  context: Context,
  project: Project,
  reopened: Map<string, Setback>,
  outdated: string[],
): Promise<Project> {
  if (reopened.size === 0) return project;
  const text = setPasses(project.plan!, new Map(Array.from(reopened.keys(), (id) => [id, false])));
  const reasons = Array.from(reopened, ([id, { summary }]) => `- ${oneLine(`${id}: ${summary}`)}`).join('\n');
  const edits = [{ path: project.planFile, text }, ...outdated.map((path) => ({ path }))];
  return commitOn(context, project, `chore: reopen ${oneLine(listed([...reopened.keys()]), 100)}\n\n${reasons}`, edits);
}

async function commitOn(
  { repository, head }: Context,
  project: Project,
  message: string,
  edits: Edit[],
): Promise<Project> {
  const commit = await writeCommit(repository, {
    message: `${message}\n\n${trailersFor('pawl:audit', {})}`,
    parents: [project.commit],
    edits,
  });
  return head.load(commit, project);
}
