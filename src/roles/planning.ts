import { UserError } from '../errors.ts';
import type { Work } from '../journal/events.ts';
import { adopt, appendFeatures } from '../plan/edit.ts';
import { parsePlan } from '../plan/parse.ts';
import type { Project } from '../project/project.ts';
import type { Repository } from '../repo/repository.ts';
import { listed } from '../text.ts';

/**
 * The plan's text once a planning session's work has landed, whether it used Pawl's tool or wrote the file itself.
 * Of a plan that exists, only new features are taken. Throws a UserError, meant for the session, if they are unusable.
 */
export async function planAfter(
  repository: Repository,
  project: Project,
  work: Work,
): Promise<{ text: string; added: number }> {
  const { plan, planFile } = project;
  const [blob] = work.plan ? await repository.read([work.plan.id]) : [];
  if (!blob) return { text: plan?.text ?? '', added: 0 };

  const draft = parsePlan(blob.toString(), planFile);
  const added = draft.features.filter(({ id }) => !plan?.byId.has(id));
  const done = added.filter((feature) => feature.passes).map(({ id }) => id);
  if (done.length > 0)
    throw new UserError(`New features must start with "passes": false, and ${listed(done)} did not.`);
  if (!plan) return { text: adopt(draft), added: added.length };
  return { text: parsePlan(appendFeatures(plan, added), planFile).text, added: added.length };
}
