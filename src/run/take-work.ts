import { isPlanning } from '../journal/chores.ts';
import type { Work } from '../journal/events.ts';
import { NOTES_FILE, refNameOf } from '../project/layout.ts';
import { addedNotes } from '../project/notes.ts';
import { writeCommit } from '../repo/commit.ts';
import type { LeftOut } from '../repo/left-out.ts';
import { allowedChanges, builderMayChange } from '../roles/permissions.ts';
import { changesExistingFeatures } from '../roles/planning.ts';
import { protectedBy } from '../settings/agents.ts';
import { tail } from '../text.ts';
import type { Aftermath } from './aftermath.ts';
import type { Context } from './context.ts';
import { runsOutside } from './runs-outside.ts';

const LONGEST_NOTES = 20_000;

export interface Taken {
  work: Work;
  dropped: LeftOut[];
  /** The session changed something that is kept. */
  progressed: boolean;
}

/** Takes a builder's tree, never its history, and leaves behind what its role may not change. */
export async function takeWork(context: Context, aftermath: Aftermath): Promise<Taken> {
  const { repository, settings } = context;
  const { project } = context.head;
  const { session, standing, taken, result } = aftermath;
  const { base, role } = session;

  const changes = await repository.changes(base, taken);
  const own = session.commit === base ? changes : await repository.changes(session.commit, taken);
  const roleMayChange = builderMayChange(role, project, protectedBy(settings));
  const trusted = await runsOutside(repository, settings, project.commit, changes);
  const submodules = changes.flatMap(({ path, before }) => (before?.mode === '160000' ? path : []));
  const mayChange = (path: string): boolean => roleMayChange(path) && !trusted.has(path) && !submodules.includes(path);
  const allowed = allowedChanges(changes, mayChange);
  const planning = isPlanning(session.task);
  const isCarried = (path: string): boolean => path === NOTES_FILE || (planning && path === project.planFile);

  const notes = own.find(({ path }) => path === NOTES_FILE);
  const names = [
    notes?.before?.id ?? base,
    notes?.after?.id ?? base,
    ...session.conflicts.map((path) => `${taken}:${path}`),
  ];
  const [before = '', after = '', ...unresolved] =
    notes || session.conflicts.length > 0 ? (await repository.read(names)).map((blob) => blob?.toString()) : [];
  const earlier = session.resumed ? standing.task.work?.notes : '';

  const edits = allowed.map(({ path, after: blob }) => ({ path, blob }));
  const ref = `refs/pawl/candidates/${refNameOf(session.task)}`;
  const work: Work = {
    base,
    commit:
      edits.length > 0 ? await writeCommit(repository, { message: 'A candidate', parents: [base], edits, ref }) : base,
    notes: tail([earlier, addedNotes(before, after)].filter(Boolean).join('\n'), LONGEST_NOTES),
    plan: planning ? changes.find(({ path }) => path === project.planFile)?.after : undefined,
    conflicts: session.conflicts.filter((_, index) => /^<{7} /m.test(unresolved[index] ?? '')),
    alreadyWorks: result.report?.kind === 'already-works' || undefined,
    dispute: result.report?.kind === 'dispute' ? result.report.text || 'No reason was given.' : undefined,
  };

  const refused = new Set(changes.map(({ path }) => path));
  for (const { path } of allowed) refused.delete(path);
  const dropped = own
    .filter(({ path }) => !isCarried(path) && (refused.has(path) || !mayChange(path)))
    .map(({ path }) => ({ path, why: trusted.get(path) ?? `the ${role} may not change it` }));
  if (before.split(/\r?\n/).some((line) => !after.includes(line)))
    dropped.push({ path: NOTES_FILE, why: 'earlier notes cannot be changed. The new lines are kept' });
  if (await changesExistingFeatures(repository, project, work))
    dropped.push({ path: project.planFile, why: 'features that exist cannot be changed. The new ones are kept' });
  return { work, dropped, progressed: own.some(({ path }) => mayChange(path) || isCarried(path)) };
}
