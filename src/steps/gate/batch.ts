import { choreOf, CHORES, isPlanning, nameOf, titleOf } from '../../model/chores.ts';
import type { Setback } from '../../model/events.ts';
import type { ResolvedTask } from '../../model/task/resolve.ts';
import { criteriaHash } from '../../plan/criteria.ts';
import { setPasses } from '../../plan/edit.ts';
import { withNote } from '../../project/notes.ts';
import type { Project } from '../../project/project.ts';
import { trailersFor } from '../../project/proofs.ts';
import { NOTES_FILE } from '../../protocol/layout.ts';
import { writeCommit, type Edit, type NewCommit } from '../../repo/commit.ts';
import { asStored } from '../../repo/conversions.ts';
import type { Repository } from '../../repo/repository.ts';
import { count, listed, oneLine } from '../../system/text.ts';
import { briefEdits, rebase } from '../candidate.ts';
import { planAfter } from '../planning.ts';

export interface BatchMember extends ResolvedTask {
  title: string;
  commit: string;
  /** Features that it adds to the plan. */
  added: number;
}

export interface Batch {
  /** The commit to test and, if it passes, to land. */
  tip: string;
  members: BatchMember[];
  /** Candidates that do not fit on the branch itself. One that only clashes with another member waits its turn. */
  unmergeable: { id: string; setback: Setback }[];
}

/** One commit for each candidate, stacked on `base`. Several get a merge commit, so first parents are tested trees. */
export async function buildBatch(repository: Repository, base: Project, candidates: ResolvedTask[]): Promise<Batch> {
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
    if (conflicts.length > 0 || checkFiles.some(({ path }) => touched.has(path))) continue;

    const plan = isPlanning(id) ? await planAfter(repository, base, work) : undefined;
    if (plan && 'reason' in plan) {
      batch.unmergeable.push({ id, setback: plan });
      continue;
    }

    const chore = choreOf(id);
    const title = oneLine(titleOf(id, feature), 100);
    const edits: Edit[] = [...merged, ...checkFiles, ...briefEdits(base, candidate)];
    if (plan) edits.push({ path: base.planFile, text: plan.text });
    if (feature) edits.push({ path: base.planFile, text: setPasses(base.plan!, passing.set(id, true)) });
    const note = work.notes || (chore === 'plan' && `Planned ${count(plan!.added, 'feature')}.`);
    if (note) edits.push({ path: NOTES_FILE, text: (notes = withNote(notes, `${nameOf(id)}: ${title}`, note)) });

    const subject = chore ? `${CHORES[chore].commitType}: ${title.toLowerCase()}` : `feat(${id}): ${title}`;
    const message = `${subject}\n\n${await trailersOf(repository, candidate, base.checksFolder)}`;
    const parents = base.unborn ? [] : [batch.tip];
    batch.tip = await commitAsStored(repository, batch.tip, {
      message,
      parents,
      tree: tree ?? (base.unborn ? await repository.treeOf(base.commit) : undefined),
      edits,
    });
    batch.members.push({ ...candidate, title, commit: batch.tip, added: plan?.added ?? 0 });
    for (const { path } of checkFiles) touched.add(path);
  }

  if (batch.members.length > 1) {
    const message = `Land ${oneLine(listed(batch.members.map(({ id }) => id)), 100)}\n\n${trailersFor('pawl:batch', {})}`;
    batch.tip = await writeCommit(repository, {
      message,
      parents: [base.commit, batch.tip],
      tree: await repository.treeOf(batch.tip),
    });
  }
  return batch;
}

/** The texts that Pawl writes itself, such as a brief from Windows, get the line ends that the attributes ask for. */
async function commitAsStored(repository: Repository, before: string, commit: NewCommit): Promise<string> {
  const written = await writeCommit(repository, commit);
  const doubtful = commit.edits!.flatMap(({ path, text }) => (text?.includes('\r') ? path : []));
  if (doubtful.length === 0) return written;
  const changes = (await repository.changes(before, written)).filter(({ path }) => doubtful.includes(path));
  const { converted } = await asStored(repository, before, written, changes);
  const edits = Array.from(converted, ([path, blob]) => ({ path, blob }));
  return edits.length > 0
    ? writeCommit(repository, { ...commit, tree: await repository.treeOf(written), edits })
    : written;
}

async function trailersOf(
  repository: Repository,
  { id, feature, draft, checkFiles, task }: ResolvedTask,
  folder: string,
): Promise<string> {
  const { base, commit } = task.work!;
  const scaffold = isPlanning(id) ? await repository.changes(base, commit) : [];
  const written = [
    ...checkFiles,
    ...scaffold.flatMap(({ path, after }) => (after && path.startsWith(`${folder}/`) ? { path, blob: after } : [])),
  ];
  const checks = written.map(({ path, blob }): [string, string] => [blob.id, oneLine(path)]);
  return trailersFor(id, { criteria: feature && criteriaHash(feature), proof: draft?.proof, checks });
}
