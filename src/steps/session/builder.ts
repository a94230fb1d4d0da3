import type { Context } from '../../engine/context.ts';
import { isPlanning } from '../../model/chores.ts';
import { afterNoWork, afterWork, unusablePlan, type Built } from '../../model/task/builder.ts';
import type { EndedSession } from '../../model/task/ending.ts';
import type { Work } from '../../model/task/parts.ts';
import { INIT_FILE } from '../../protocol/layout.ts';
import { planAfter } from '../planning.ts';
import { takeWork } from './take-work.ts';
import type { Conclusion, SessionTree } from './tree.ts';

export async function inspectBuilder(context: Context, ended: EndedSession, tree: SessionTree): Promise<Conclusion> {
  const { saved, taken, leftOut, changed } = tree;
  const event = afterNoWork(ended, ended.project, { saved, progressed: changed });
  if (event) return { events: [event] };

  const { work, progressed, dropped } = await takeWork(context, ended, taken);
  const plan = isPlanning(ended.session.task) ? await planIn(context, work) : undefined;
  return { events: [afterWork(ended, { work, progressed, dropped: [...leftOut, ...dropped], plan })], dropped };
}

/** A first plan has to come with a way to start the app. */
async function planIn({ repository, head: { project } }: Context, work: Work): Promise<Built['plan']> {
  const plan = await planAfter(repository, project, work);
  if (project.plan || 'reason' in plan || plan.added.length === 0) return plan;
  const files = await repository.files(work.commit, [INIT_FILE]);
  return files.has(INIT_FILE) ? plan : unusablePlan(`There is no ${INIT_FILE}.`);
}
