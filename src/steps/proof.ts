import type { Context } from '../engine/context.ts';
import type { EventBody } from '../model/events.ts';
import { afterProof, proofRunFor, type ProofRun } from '../model/task/proof.ts';
import { resolveTask, type ResolvedTask } from '../model/task/resolve.ts';
import { setPasses } from '../plan/edit.ts';
import { withNote } from '../project/notes.ts';
import type { Proof } from '../project/proofs.ts';
import { NOTES_FILE } from '../protocol/layout.ts';
import { writeCommit, type NewCommit } from '../repo/commit.ts';

/** Sees a tester's work fail where it must. */
export async function prove(context: Context, step: string, id: string): Promise<void> {
  const { repository, state } = context;
  const resolved = resolveTask(context.head.project, state, id);
  let next: ProofRun | EventBody = proofRunFor(resolved);
  while (!('type' in next)) {
    const commit = await writeCommit(repository, testbed(context, resolved, next.proof));
    const checks = next.checks.map((file) => ({ file, retries: 0 }));
    const expect = next.proof.against === 'blank' ? 'fail-blank' : 'fail';
    const result = await context.check(step, { id: step, commit, checks, expect });
    if (!result) return;
    next = afterProof(step, resolved, next, result);
  }
  context.record(next);
}

/**
 * The tree on which the checks must fail. It has all that the landing will have except the work, so that a check
 * cannot get by on finding the flag, the note or another check.
 */
function testbed({ head: { project } }: Context, { id, task, checkFiles }: ResolvedTask, proof: Proof): NewCommit {
  const checks = [...Array.from(project.checkFiles, ([path, blob]) => ({ path, blob })), ...checkFiles];
  if (proof.against === 'blank') return { message: 'A blank app', parents: [], edits: checks };
  const edits = [
    ...checks,
    { path: project.planFile, text: setPasses(project.plan!, new Map([[id, true]])) },
    {
      path: NOTES_FILE,
      text: withNote(project.notes, `${id}: ${project.plan!.byId.get(id)!.title}`, task.work!.notes),
    },
  ];
  return { message: 'The commit before the work', parents: [proof.commit], edits };
}
