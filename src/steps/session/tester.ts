import type { Context } from '../../engine/context.ts';
import type { EndedSession } from '../../model/task/ending.ts';
import { afterNewCheck, afterRuling, afterUnfinishedTester } from '../../model/task/tester.ts';
import type { Change } from '../../repo/repository.ts';
import { definitionOf } from '../../roles/roles.ts';
import { countAssertions } from './assertions.ts';
import type { Conclusion, SessionTree } from './tree.ts';

export async function inspectTester(context: Context, ended: EndedSession, tree: SessionTree): Promise<Conclusion> {
  const { session, resolved } = ended;
  const changes = await context.repository.changes(session.commit, tree.taken);
  const unfinished = afterUnfinishedTester(ended, changes.length > 0);
  if (unfinished) return { event: unfinished };

  const { project } = context.head;
  const { mayChange, refusal } = definitionOf(session.role, resolved);
  const isAllowed = mayChange(project, resolved);
  // No links, since one could point at a file that a coder may change.
  const kept = changes.filter(({ path, before, after }) => after?.mode.startsWith('100') && isAllowed(path, !!before));
  return {
    event:
      resolved.task.next === 'dispute'
        ? afterRuling(ended, project, kept, await weakening(context, kept))
        : afterNewCheck(ended, project, kept),
    dropped: changes.filter((change) => !kept.includes(change)).map(({ path }) => ({ path, why: refusal })),
  };
}

async function weakening({ repository }: Context, repaired: Change[]): Promise<string | undefined> {
  for (const { path, before, after } of repaired.filter((change) => change.before)) {
    const blobs = await repository.read([before!.id, after!.id]);
    const [was, is] = blobs.map((blob) => countAssertions(path, String(blob)));
    if (is! < was!) return `${path} had ${was} assertions, and the repair left ${is}.`;
  }
  return undefined;
}
