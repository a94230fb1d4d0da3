import type { Context } from '../../engine/context.ts';
import type { EndedSession } from '../../model/task/ending.ts';
import { afterTester, afterUnfinishedTester } from '../../model/task/tester.ts';
import { isNamedAfter, mentions } from '../../project/helpers.ts';
import { checkFilesOf } from '../../protocol/layout.ts';
import { isTestFile } from '../../protocol/test-files.ts';
import type { Change, Repository } from '../../repo/repository.ts';
import { isPersons } from '../../roles/permissions.ts';
import { definitionOf } from '../../roles/roles.ts';
import { isInside } from '../../system/files.ts';
import { matcherOf } from '../../system/globs.ts';
import type { Conclusion, SessionTree } from './tree.ts';

export async function inspectTester(context: Context, ended: EndedSession, tree: SessionTree): Promise<Conclusion> {
  const { session, resolved, also, project } = ended;
  const changes = await context.repository.changes(session.commit, tree.taken);
  const { mayChange, refusal } = definitionOf(session.role, resolved);
  const permissions = [resolved, ...also].map((one) => mayChange(project, one));
  const isProtected = matcherOf(context.settings.protect);
  const isAmongChecks = (path: string): boolean => isInside(path, project.checksFolder);
  const isLocked = ({ path }: Change): boolean =>
    project.checkFiles.has(path) && (isPersons(project, path) || isProtected(path));
  // No links, since one could point at a file that a coder may change.
  const kept = changes.filter(
    (change) =>
      change.after?.mode.startsWith('100') &&
      !isLocked(change) &&
      permissions.some((isAllowed) => isAllowed(change.path, !change.before && !isProtected(change.path))),
  );
  const unfinished = afterUnfinishedTester(ended, changes.length > 0, kept);
  if (unfinished) return { events: [unfinished] };

  const rest = changes.filter((change) => !kept.includes(change));
  const written = {
    kept,
    dropped: rest.flatMap(({ path }) => (isAmongChecks(path) || isTestFile(path) ? path : [])),
    persons: rest.filter(isLocked).map(({ path }) => path),
  };
  const [own = kept, ...others] = also.length > 0 ? await byCheck(context.repository, ended, kept) : [];
  // A further claim that got no check is nobody's failure, and waits for another session.
  const further = also.flatMap((one, index) =>
    others[index]!.length > 0
      ? afterTester({ ...ended, session: { ...session, task: one.id }, resolved: one }, project, {
          ...written,
          kept: others[index]!,
        })
      : [],
  );
  return {
    events: [...afterTester(ended, project, { ...written, kept: own }), ...further],
    dropped: rest.map((change) => ({
      path: change.path,
      why: isLocked(change) ? 'the person wrote or protected it' : refusal,
    })),
  };
}

/** For each claim of a session, its check with the files that it uses. What none uses goes with the first. */
async function byCheck(
  repository: Repository,
  { resolved, also, project }: EndedSession,
  kept: Change[],
): Promise<Change[][]> {
  const ids = [resolved, ...also].map(({ id }) => id);
  const checks = ids.map((id) => kept.filter(({ path }) => checkFilesOf(project.checksFolder, id).includes(path)));
  const helpers = kept.filter((change) => !checks.flat().includes(change));
  const texts = (await repository.read(kept.map(({ after }) => after!.id))).map(String);
  const groups = ids.map((id, index) => {
    if (checks[index]!.length === 0) return [];
    const files = new Set([...checks[index]!, ...helpers.filter(({ path }) => isNamedAfter(project, id, path))]);
    for (const file of files)
      for (const helper of helpers) if (mentions(texts[kept.indexOf(file)]!, helper.path)) files.add(helper);
    return [...files];
  });
  groups[0]!.push(...helpers.filter((helper) => !groups.flat().includes(helper)));
  return groups;
}
