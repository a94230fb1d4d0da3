import type { Context } from '../../engine/context.ts';
import { nameOf } from '../../model/chores.ts';
import { resolveTask } from '../../model/task/resolve.ts';
import type { Task } from '../../model/task/task.ts';
import { loadProject } from '../../project/load.ts';
import { readObjects } from '../../repo/objects.ts';
import { conclude } from './session.ts';

export async function salvage(context: Context): Promise<void> {
  await forgetWhatGitLost(context);
  await context.runner.salvage();
  // The sessions that a killed run left open count as interrupted, with the work that they had done by then.
  for (const [step, { session, concluded }] of context.state.steps) {
    if (session && !concluded && (await context.repository.resolve(session.commit))) {
      const { repository, settings, state, head } = context;
      const project = session.standsOn ? await loadProject(repository, session.base, settings) : head.project;
      const resolved = resolveTask(project, state, session.task);
      await conclude(context, {
        step,
        session,
        result: { ending: { kind: 'interrupted' } },
        resolved,
        also: [],
        project,
      });
    }
    context.record({ type: 'step-ended', step });
  }
}

/** The person may delete Pawl's refs, or copy the journal into another clone. */
async function forgetWhatGitLost(context: Context): Promise<void> {
  for (const [id, task] of context.state.tasks) {
    if ((await readObjects(context.repository.git, objectsOf(task))).every(Boolean)) continue;
    context.record({ type: 'lost', task: id });
    context.record({ type: 'notice', text: `git no longer has the saved work on ${nameOf(id)}, so it starts afresh.` });
  }
}

function objectsOf({ work, draft, repairs, begun = [], setback, leftOut }: Task): string[] {
  const files = [...(draft?.files ?? []), ...(repairs?.files ?? []), ...begun].map(({ blob }) => blob.id);
  return [work?.base, work?.commit, work?.plan?.id, setback?.saved, leftOut.builder?.saved, ...files].filter(
    (id) => id !== undefined,
  );
}
