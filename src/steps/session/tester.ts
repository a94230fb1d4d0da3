import type { Context } from '../../engine/context.ts';
import type { EndedSession } from '../../model/task/ending.ts';
import { afterTester, afterUnfinishedTester } from '../../model/task/tester.ts';
import { isTestFile } from '../../protocol/test-files.ts';
import type { Change } from '../../repo/repository.ts';
import { isPersons } from '../../roles/permissions.ts';
import { definitionOf } from '../../roles/roles.ts';
import { isInside } from '../../system/files.ts';
import { matcherOf } from '../../system/globs.ts';
import type { Conclusion, SessionTree } from './tree.ts';

export async function inspectTester(context: Context, ended: EndedSession, tree: SessionTree): Promise<Conclusion> {
  const { session, resolved } = ended;
  const changes = await context.repository.changes(session.commit, tree.taken);
  const unfinished = afterUnfinishedTester(ended, changes.length > 0);
  if (unfinished) return { events: [unfinished] };

  const { project } = context.head;
  const { mayChange, refusal } = definitionOf(session.role, resolved);
  const [isAllowed, isProtected] = [mayChange(project, resolved), matcherOf(context.settings.protect)];
  const isAmongChecks = (path: string): boolean => isInside(path, project.checksFolder);
  const isLocked = ({ path }: Change): boolean =>
    project.checkFiles.has(path) && (isPersons(project, path) || isProtected(path));
  // No links, since one could point at a file that a coder may change.
  const kept = changes.filter(
    (change) =>
      change.after?.mode.startsWith('100') &&
      !isLocked(change) &&
      isAllowed(change.path, !change.before && !isProtected(change.path)),
  );
  const rest = changes.filter((change) => !kept.includes(change));
  const written = {
    kept,
    dropped: rest.flatMap(({ path }) => (isAmongChecks(path) || isTestFile(path) ? path : [])),
    persons: rest.filter(isLocked).map(({ path }) => path),
  };
  return {
    events: afterTester(ended, project, written),
    dropped: rest.map((change) => ({
      path: change.path,
      why: isLocked(change) ? 'the person wrote or protected it' : refusal,
    })),
  };
}
