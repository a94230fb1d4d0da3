import type { Context } from '../engine/context.ts';
import { afterAudit, reopenedOnPaper } from '../model/audit.ts';
import type { Setback } from '../model/events.ts';
import { quirksIn, suiteOf } from '../model/suite.ts';
import { adopt, setPasses } from '../plan/edit.ts';
import type { Project } from '../project/project.ts';
import { trailersFor } from '../project/proofs.ts';
import type { AppFailed } from '../protocol/job.ts';
import { writeCommit, type Edit } from '../repo/commit.ts';
import { UserError } from '../system/errors.ts';
import { listed, oneLine } from '../system/text.ts';

/** Proves a commit that Pawl did not make, and reopens whatever no longer holds on it. */
export async function audit(context: Context, step: string): Promise<void> {
  const { state, head } = context;
  const start = head.project;
  const adopted = await withAdoptedPlan(context, start);
  const { reopened, outdated } = reopenedOnPaper(state, adopted);

  // The commit that reopens features is itself tested, like any other that the branch moves to.
  for (let round = 0; ; round++) {
    const tip = await withReopened(context, adopted, reopened, outdated);
    const result = await context.check(step, {
      id: `${step}-${round}`,
      commit: tip.commit,
      checks: suiteOf(tip, state),
    });
    if (!result) return;
    if (result.kind === 'app-failed') throw appDoesNotStart(result);
    context.record(...quirksIn(result.results, tip));

    const outcome = afterAudit(tip, result.results, reopened);
    if (!outcome) continue;
    if (tip === start) context.record(...outcome);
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
