import type { EventBody } from '../journal/events.ts';
import { setPasses } from '../plan/edit.ts';
import { NOTES_FILE } from '../project/layout.ts';
import { withNote } from '../project/notes.ts';
import type { Proof } from '../project/proofs.ts';
import { writeCommit, type NewCommit } from '../repo/commit.ts';
import type { Context } from '../run/context.ts';
import { lacksProof, proofFor, standingOf, type Standing } from '../run/needs.ts';
import { excerpt } from '../text.ts';
import { runChecks } from './checker.ts';

/** Sees a tester's work fail where it must: a new check without the feature, a repaired one against a blank app. */
export async function prove(context: Context, step: string, id: string): Promise<void> {
  const { repository, runner, settings, state } = context;
  const standing = standingOf(context.head.project, state, id);
  const draft = standing.draft && lacksProof(standing) ? standing.draft : undefined;
  const checks = (draft ? [draft.check] : standing.repairs!.checks).map((file) => ({ file, retries: 0 }));

  const run = async (proof: Proof): Promise<EventBody | undefined> => {
    const commit = await writeCommit(repository, testbed(context, standing, proof));
    const expect = proof.against === 'blank' ? 'fail-blank' : 'fail';
    const result = await runChecks(
      runner,
      settings,
      { id: step, commit, branch: commit, checks, expect, failFast: false },
      context.watch(step, checks.length),
    );
    if (result.kind === 'unable') context.couldNotRun(result);
    // A failure against an app that is not running would prove nothing.
    if (result.kind === 'app-failed' && proof.against === 'before') return run({ against: 'blank' });
    if (result.kind === 'app-failed') return unusable(checks[0]!.file, `could not be run: ${result.detail}`);
    if (result.kind !== 'ran') return undefined;

    const vacuous = result.results.find(({ status }) => status === 'passed');
    const where = proof.against === 'blank' ? 'against a blank app' : 'without the work';
    if (vacuous) return unusable(vacuous.file, `passes ${where}, so it proves nothing.`);
    return { type: 'proved', step, task: id, proof: draft && proof, output: excerpt(result.results[0]!.output, 1500) };
  };
  const unusable = (check: string, why: string): EventBody => {
    const summary = `${check} ${why}`;
    return {
      type: 'turned-back',
      step,
      task: id,
      setback: { reason: 'no-usable-check', summary, detail: summary, checks: [check] },
    };
  };

  const outcome = await run(draft ? proofFor(standing) : { against: 'blank' });
  if (outcome) context.record(outcome);
}

/**
 * The tree on which the checks must fail. It has all that the landing will have except the work, so that a check
 * cannot get by on finding the flag, the note or another check.
 */
function testbed({ head: { project } }: Context, { id, task, checkFiles }: Standing, proof: Proof): NewCommit {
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
