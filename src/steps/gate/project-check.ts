/** The project's own check has to leave alone the files that Pawl and its testers add. */
import type { Context } from '../../engine/context.ts';
import type { EventBody } from '../../model/events.ts';
import { afterComplaint, mayBeComplaint, redIn, type Tested } from '../../model/task/blame.ts';
import { blobOf } from '../../project/project.ts';
import { projectCheck } from '../../protocol/layout.ts';
import { sampleFiles } from '../../protocol/samples.ts';
import { writeCommit } from '../../repo/commit.ts';
import { excerpt } from '../../system/text.ts';
import { rebase } from '../candidate.ts';
import { requestFor } from './batch.ts';

/** For work that writes that check. Nothing if it passes with samples of those files in place. */
export async function trySamples(context: Context, tested: Tested): Promise<EventBody[] | undefined> {
  const { step, base, tip, members } = tested;
  const file = projectCheck(base.checksFolder);
  if (blobOf(base, file) === blobOf(tip, file)) return undefined;
  const edits = Object.entries(sampleFiles(base.checksFolder)).map(([path, text]) => ({ path, text }));
  const commit = await writeCommit(context.repository, { message: 'With samples', parents: [tip.commit], edits });
  const result = await context.check(step, {
    ...requestFor(tested),
    id: `${step}-samples`,
    commit,
    checks: [{ file, retries: 1 }],
  });
  const red = result && redIn(result);
  if (!red) return result ? undefined : [];
  const summary = `${file} trips over sample checks and proofs. Keep the project's tools off those.`;
  const detail = excerpt('app' in red ? red.app : red.failures[0]!.output, 4000);
  return [{ type: 'turned-back', step, task: members[0]!.id, setback: { reason: 'project-check', summary, detail } }];
}

/** Before a coder is charged with failing it, its work is tried with no other file added. */
export async function withComplaintsRedirected(
  context: Context,
  tested: Tested,
  events: EventBody[],
): Promise<EventBody[]> {
  const { step, base, members } = tested;
  const [blamed] = events;
  if (blamed?.type !== 'turned-back' || !mayBeComplaint(members[0]!, blamed.setback)) return events;
  const { tree, edits } = await rebase(context.repository, members[0]!.task.work, base.commit);
  const commit = await writeCommit(context.repository, {
    message: 'The work alone',
    parents: [base.commit],
    tree,
    edits,
  });
  const checks = [{ file: projectCheck(base.checksFolder), retries: 0, first: true, twice: true }];
  const result = await context.check(step, { ...requestFor(tested), id: `${step}-work-alone`, commit, checks });
  if (!result) return [];
  return redIn(result) ? events : afterComplaint(step, members[0]!, blamed.setback);
}
