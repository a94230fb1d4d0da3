import type { Context } from '../engine/context.ts';
import { afterAudit, failsToStart, isThoroughAuditDue, reopenedOnPaper } from '../model/audit.ts';
import { outdatedFiles, recordsForAudit } from '../model/records.ts';
import { quirksIn, suiteOf } from '../model/suite.ts';
import type { Setback } from '../model/task/parts.ts';
import { adopt, setPasses } from '../plan/edit.ts';
import type { Message } from '../project/commit-style.ts';
import { isReworded, type Project } from '../project/project.ts';
import { trailersFor } from '../project/trailers.ts';
import type { AppFailed } from '../protocol/job.ts';
import { writeCommit, type Edit } from '../repo/commit.ts';
import { signed } from '../repo/signing.ts';
import { UserError } from '../system/errors.ts';
import { listed, oneLine } from '../system/text.ts';
import { recordEdits } from './candidate.ts';
import { withoutKnown } from './known.ts';

/** Proves a commit that Pawl did not make, or the last one as in a new clone, and reopens whatever does not hold. */
export async function audit(context: Context, step: string): Promise<void> {
  const { state, head, rules } = context;
  const start = head.project;
  const wasAudited = state.audited === start.commit;
  const adopted = await withAdoptedPlan(context, start);
  const reopened = reopenedOnPaper(state, adopted);
  const isLast = reopened.size === 0 && isThoroughAuditDue({ project: start, state, rules });

  // The commit that reopens features is itself tested, like any other that the branch moves to.
  for (let round = 0; ; round++) {
    const thorough = (isLast && round === 0) || undefined;
    const tip = await withRecords(context, adopted, reopened);
    const suite = suiteOf(tip, state).map((check) => (thorough ? { ...check, alone: true } : check));
    const checks = await withoutKnown(context, thorough ? state.thoroughlyAudited : state.audited, tip, suite);
    const result = await context.check(step, {
      id: `${step}-${round}`,
      commit: tip.commit,
      checks,
      pristine: thorough,
    });
    if (!result) return;
    if (result.kind === 'app-failed' && thorough && wasAudited) return context.record(failsToStart(start, result));
    if (result.kind === 'app-failed') throw appDoesNotStart(result);
    context.record(...quirksIn(result.results, tip));

    const outcome = afterAudit(tip, result.results, reopened, thorough);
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
  const message = { title: 'Adopt the plan', body: 'Each feature gets the "id" and "passes" that it lacked.' };
  return commitOn(context, project, message, [{ path: project.planFile, text }]);
}

async function withRecords(context: Context, project: Project, reopened: Map<string, Setback>): Promise<Project> {
  const edits = recordEdits(recordsForAudit(project, context.state, new Set(reopened.keys())));
  if (reopened.size === 0) {
    const title = project.proofs.unsaved ? 'Move the proofs into the tree' : 'Record what was observed';
    return edits.length > 0 ? commitOn(context, project, { title }, edits) : project;
  }
  const ids = [...reopened.keys()];
  const text = setPasses(project.plan!, new Map(ids.map((id) => [id, false])));
  const outdated = ids
    .filter((id) => isReworded(project, project.plan!.byId.get(id)!))
    .flatMap((id) => outdatedFiles(project, id));
  const reasons = Array.from(reopened, ([id, { summary }]) => `- ${oneLine(`${id}: ${summary}`)}`).join('\n');
  edits.push({ path: project.planFile, text }, ...outdated.map((path) => ({ path })));
  return commitOn(context, project, { title: `Reopen ${listed(ids)}`, body: reasons }, edits);
}

async function commitOn(
  context: Context,
  project: Project,
  words: Pick<Message, 'title' | 'body'>,
  edits: Edit[],
): Promise<Project> {
  const { repository, head } = context;
  const message = await context.commitMessage({ type: 'chore', ...words, trailers: trailersFor('pawl:audit') });
  const commit = await writeCommit(repository, { message, parents: [project.commit], edits });
  return head.load(await signed(repository, commit), project);
}
