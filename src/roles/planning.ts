import { UserError } from '../errors.ts';
import type { Setback, Work } from '../journal/events.ts';
import { adopt, appendFeatures } from '../plan/edit.ts';
import { parsePlan } from '../plan/parse.ts';
import type { Project } from '../project/project.ts';
import type { Repository } from '../repo/repository.ts';
import { listed, oneLine } from '../text.ts';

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

export function unusablePlan(problem: string): Setback {
  return { reason: 'plan', summary: `The plan is not usable: ${oneLine(problem)}`, detail: problem };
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
