import { hash } from 'node:crypto';
import type { Context } from '../../engine/context.ts';
import { isPlanning } from '../../model/chores.ts';
import type { Built } from '../../model/task/builder.ts';
import type { EndedSession } from '../../model/task/ending.ts';
import type { Work } from '../../model/task/parts.ts';
import { addedNotes } from '../../project/notes.ts';
import { testChangesIn } from '../../project/own-tests.ts';
import type { Project } from '../../project/project.ts';
import { NOTES_FILE, refNameOf } from '../../protocol/layout.ts';
import type { LeftOut } from '../../protocol/left-out.ts';
import { isTestFile } from '../../protocol/test-files.ts';
import { writeCommit } from '../../repo/commit.ts';
import type { Change, Repository } from '../../repo/repository.ts';
import { allowedChanges } from '../../roles/permissions.ts';
import { definitionOf } from '../../roles/roles.ts';
import { protectedBy } from '../../settings/agents.ts';
import { matcherOf } from '../../system/globs.ts';
import { tail } from '../../system/text.ts';
import { editsToFeatures } from '../planning.ts';
import { runsOutside } from './runs-outside.ts';

const LONGEST_NOTES = 20_000;

/** Takes a builder's tree, never its history, and leaves behind what its role may not change. */
export async function takeWork(
  context: Context,
  ended: EndedSession,
  taken: string,
): Promise<Built & { dropped: LeftOut[] }> {
  const { repository, settings } = context;
  const { session, resolved, result, project } = ended;
  const { base, role } = session;

  const changes = await repository.changes(base, taken);
  const own = session.commit === base ? changes : await repository.changes(session.commit, taken);
  const definition = definitionOf(role, resolved);
  const roleMayChange = definition.mayChange(project, resolved);
  const isProtected = matcherOf(protectedBy(settings));
  const trusted = await runsOutside(repository, settings, project.commit, changes);
  const submodules = changes.flatMap(({ path, before }) => (before?.mode === '160000' ? path : []));
  const mayChange = (path: string): boolean =>
    roleMayChange(path) && !isProtected(path) && !trusted.has(path) && !submodules.includes(path);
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
  const earlier = session.resumed ? resolved.task.work : undefined;
  const plan = planning ? own.find(({ path }) => path === project.planFile) : undefined;
  const { reworded, unticked = [] } =
    plan?.before && plan.after && project.plan
      ? await editsToFeatures(repository, project, plan.before.id, plan.after.id)
      : {};

  const edits = allowed.map(({ path, after: blob }) => ({ path, blob }));
  // Projects on other branches and in other folders have the same ids.
  const ref = `refs/pawl/candidates/${refNameOf(session.task)}+${hash('sha1', repository.pawlFolder).slice(0, 6)}`;
  const work: Work = {
    base,
    commit:
      edits.length > 0 ? await writeCommit(repository, { message: 'A candidate', parents: [base], edits, ref }) : base,
    notes: tail([earlier?.notes, addedNotes(before, after)].filter(Boolean).join('\n'), LONGEST_NOTES),
    plan: planning ? changes.find(({ path }) => path === project.planFile)?.after : undefined,
    reopens: definition.tools.includes('reopen_feature') ? [...(earlier?.reopens ?? []), ...unticked] : undefined,
    edited: own.some(({ path }) => mayChange(path)) || undefined,
    tests: await testsChangedBy(repository, project, allowed),
    conflicts: session.conflicts.filter((_, index) => /^<{7} /m.test(unresolved[index] ?? '')),
    alreadyWorks: result.report?.kind === 'already-works' || undefined,
    dispute: result.report?.kind === 'dispute' ? result.report.text || 'No reason was given.' : undefined,
  };

  const refused = new Set(changes.map(({ path }) => path));
  for (const { path } of allowed) refused.delete(path);
  const dropped = own
    .filter(({ path }) => !isCarried(path) && (refused.has(path) || !mayChange(path)))
    .map(({ path }) => ({ path, why: trusted.get(path) ?? definition.refusal }));
  if (before.split(/\r?\n/).some((line) => !after.includes(line)))
    dropped.push({ path: NOTES_FILE, why: 'earlier notes cannot be changed. The new lines are kept' });
  if (reworded)
    dropped.push({ path: project.planFile, why: 'features that exist cannot be changed. The new ones are kept' });
  return { work, dropped, progressed: own.some(({ path }) => mayChange(path) || isCarried(path)) };
}

async function testsChangedBy(repository: Repository, project: Project, changes: Change[]): Promise<Work['tests']> {
  const weakening = (await testChangesIn(repository, project, changes)).filter(({ mayWeaken }) => mayWeaken);
  if (weakening.length === 0) return undefined;
  const digest = hash('sha256', JSON.stringify(weakening.map(({ path, result }) => [path, result]))).slice(0, 12);
  const cut = weakening.flatMap(({ path, after }) => (after && isTestFile(path) ? [] : path));
  return { files: weakening.map(({ path }) => path), cut, digest };
}
