import type { CheckRequest } from '../../engine/checker.ts';
import type { Context } from '../../engine/context.ts';
import { choreOf, CHORES, isPlanning, nameOf, SETUP, titleOf } from '../../model/chores.ts';
import { acceptedTests, recordsForLanding, recordsOfQuirks, scaffoldRecord } from '../../model/records.ts';
import type { Tested } from '../../model/task/blame.ts';
import type { Setback } from '../../model/task/parts.ts';
import { ownProofOf } from '../../model/task/proof.ts';
import type { ResolvedTask } from '../../model/task/resolve.ts';
import { criteriaHash } from '../../plan/criteria.ts';
import { setPasses } from '../../plan/edit.ts';
import { appendNote } from '../../project/notes.ts';
import type { Project } from '../../project/project.ts';
import type { ProofRecord } from '../../project/proofs.ts';
import { replayEdits } from '../../project/replay.ts';
import { trailersFor } from '../../project/trailers.ts';
import { NOTES_FILE, proofFile, REPLAY_FILE } from '../../protocol/layout.ts';
import { writeCommit, type Edit, type NewCommit } from '../../repo/commit.ts';
import { asStored } from '../../repo/conversions.ts';
import type { Repository } from '../../repo/repository.ts';
import { signed } from '../../repo/signing.ts';
import { isInside } from '../../system/files.ts';
import { matcherOf } from '../../system/globs.ts';
import { count, listed, oneLine } from '../../system/text.ts';
import { briefEdits, rebase, recordEdits } from '../candidate.ts';
import { planAfter, type Planned } from '../planning.ts';

export interface BatchMember extends ResolvedTask {
  title: string;
  commit: string;
  planned?: Planned;
}

export interface Batch {
  /** The commit to test and, if it passes, to land. */
  tip: string;
  members: BatchMember[];
  /** Candidates that do not fit on the branch itself. One that only clashes with another member waits its turn. */
  unmergeable: { id: string; setback: Setback }[];
}

/**
 * One commit for each candidate, stacked on `base`. Several get a merge commit, so first parents are tested trees.
 * Only a batch that `mayLand` is signed.
 */
export async function buildBatch(
  context: Context,
  base: Project,
  candidates: ResolvedTask[],
  { mayLand = false } = {},
): Promise<Batch> {
  const { repository, settings, state } = context;
  const finish = (commit: string): Promise<string> | string => (mayLand ? signed(repository, commit) : commit);
  const batch: Batch = { tip: base.commit, members: [], unmergeable: [] };
  const passing = new Map<string, boolean>();
  const touched = new Set<string>();
  let { notes } = base;

  for (const candidate of candidates) {
    const { id, feature, task, checkFiles } = candidate;
    const work = task.work!;
    const { tree, edits: merged, conflicts } = await rebase(repository, work, batch.tip);
    if (conflicts.length > 0 && batch.members.length === 0) {
      const summary = `It conflicts with the branch in ${listed(conflicts)}.`;
      batch.unmergeable.push({ id, setback: { reason: 'conflict', summary, detail: '' } });
    }
    const records = recordsForLanding(base, state, candidate);
    const changed = [...checkFiles.map(({ path }) => path), ...records.map((record) => proofFile(record.id))];
    if (conflicts.length > 0 || changed.some((path) => touched.has(path))) continue;

    const plan = isPlanning(id) ? await planAfter(repository, base, work) : undefined;
    if (plan && 'reason' in plan) {
      batch.unmergeable.push({ id, setback: plan });
      continue;
    }

    const chore = choreOf(id);
    const title = oneLine(titleOf(id, feature), 100);
    if (plan || id === SETUP) records.push(...(await recordsOfPlanning(repository, base, candidate, plan?.reopened)));
    if (batch.members.length === 0) records.unshift(...recordsOfQuirks(base, state));
    const edits: Edit[] = [...merged, ...checkFiles, ...briefEdits(base, candidate), ...recordEdits(records)];
    const checks = records.flatMap(({ files }) => files.map(({ path }) => path));
    if (!touched.has(REPLAY_FILE))
      edits.push(...(await replayEdits(repository, base, tree ?? batch.tip, checks, matcherOf(settings.protect))));
    if (edits.some(({ path }) => path === REPLAY_FILE)) touched.add(REPLAY_FILE);
    if (plan) edits.push({ path: base.planFile, text: plan.text });
    if (feature) edits.push({ path: base.planFile, text: setPasses(base.plan!, passing.set(id, true)) });
    const note = work.notes || (chore === 'plan' && `Planned ${count(plan!.added.length, 'feature')}.`);
    if (note) edits.push({ path: NOTES_FILE, text: (notes = appendNote(notes, `${nameOf(id)}: ${title}`, note)) });

    const accepted = acceptedTests(candidate);
    const trailers = trailersFor(id, {
      criteria: feature && criteriaHash(feature),
      proof: ownProofOf(candidate)?.failed,
    });
    const message = await context.commitMessage({
      type: chore ? CHORES[chore].commitType : (feature?.kind ?? 'feat'),
      id: feature?.id,
      title,
      body: accepted && `A tester accepted the changes to ${oneLine(accepted, 1000)}`,
      trailers,
    });
    const parents = base.unborn ? [] : [batch.tip];
    const start = tree ?? (base.unborn ? await repository.treeOf(base.commit) : undefined);
    batch.tip = await finish(await commitAsStored(repository, batch.tip, { message, parents, tree: start, edits }));
    batch.members.push({ ...candidate, title, commit: batch.tip, planned: plan });
    for (const path of changed) touched.add(path);
  }

  if (batch.members.length > 1) {
    const title = `Land ${listed(batch.members.map(({ id }) => id))}`;
    const message = await context.commitMessage({ title, trailers: trailersFor('pawl:batch') });
    const tree = await repository.treeOf(batch.tip);
    batch.tip = await finish(await writeCommit(repository, { message, parents: [base.commit, batch.tip], tree }));
  }
  return batch;
}

/** What every job on these candidates has in common. */
export function requestFor({ step, tip, members }: Tested): Omit<CheckRequest, 'checks'> {
  return {
    id: step,
    commit: tip.commit,
    works: members.map(({ task }) => task.work!.commit),
    pristine: members.some(({ task }) => task.setback?.thorough) || undefined,
    // A dispute covers every check that the work breaks, so all of them have to be found.
    failFast: members.length > 1 || !members[0]?.task.work?.dispute,
  };
}

/** The texts that Pawl writes itself, such as a brief from Windows, get the line ends that the attributes ask for. */
async function commitAsStored(repository: Repository, before: string, commit: NewCommit): Promise<string> {
  const written = await writeCommit(repository, commit);
  const doubtful = commit.edits!.flatMap(({ path, text }) => (text?.includes('\r') ? repository.toRoot(path) : []));
  if (doubtful.length === 0) return written;
  const { whole } = repository;
  const changes = (await whole.changes(before, written)).filter(({ path }) => doubtful.includes(path));
  const { converted } = await asStored(whole, before, written, changes);
  const edits = Array.from(converted, ([path, blob]) => ({ path, blob }));
  return edits.length > 0 ? writeCommit(whole, { ...commit, tree: await repository.treeOf(written), edits }) : written;
}

async function recordsOfPlanning(
  repository: Repository,
  base: Project,
  { task: { work } }: ResolvedTask,
  reopened: string[] = [],
): Promise<ProofRecord[]> {
  const written = (await repository.changes(work!.base, work!.commit)).flatMap(({ path, after }) =>
    after && isInside(path, base.checksFolder) ? { path, blob: after.id } : [],
  );
  return [
    ...(written.length > 0 ? [scaffoldRecord(base, written)] : []),
    ...reopened.map((id) => ({ ...base.proofs.records.get(id)!, passed: false })),
  ];
}
