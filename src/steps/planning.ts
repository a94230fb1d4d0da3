import type { Setback, Work } from '../model/events.ts';
import { unusablePlan } from '../model/task/builder.ts';
import { criteriaHash } from '../plan/criteria.ts';
import { adopt, appendFeatures } from '../plan/edit.ts';
import type { Feature } from '../plan/feature.ts';
import { parsePlan } from '../plan/parse.ts';
import type { Project } from '../project/project.ts';
import type { Repository } from '../repo/repository.ts';
import { UserError } from '../system/errors.ts';
import { listed } from '../system/text.ts';

interface Planned {
  text: string;
  added: number;
}

/**
 * The plan's text once a planning session's work has landed, whether it used Pawl's tool or wrote the file itself.
 * Of a plan that exists, only new features are taken. If they are unusable, the setback tells the session why.
 */
export function planAfter(repository: Repository, project: Project, work: Work): Promise<Planned | Setback> {
  return withNewFeatures(repository, project, work).catch((error: unknown) => {
    if (error instanceof UserError) return unusablePlan(error.message);
    throw error;
  });
}

/** Whether a planning session reworded or removed a feature, which `planAfter` does not take. */
export async function changesExistingFeatures(repository: Repository, project: Project, work: Work): Promise<boolean> {
  if (!work.plan || !project.plan) return false;
  const texts = await repository.read([`${work.base}:${project.planFile}`, work.plan.id]);
  try {
    const [was, is] = texts.map((text) => parsePlan(String(text), project.planFile));
    const words = (feature?: Feature): string | undefined => feature && feature.title + criteriaHash(feature);
    return was!.features.some((feature) => words(feature) !== words(is!.byId.get(feature.id)));
  } catch {
    // The session is told that its plan is unusable.
    return false;
  }
}

async function withNewFeatures(repository: Repository, project: Project, work: Work): Promise<Planned> {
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
