import { unusablePlan } from '../model/task/builder.ts';
import type { Setback, Work } from '../model/task/parts.ts';
import { criteriaHash } from '../plan/criteria.ts';
import { adopt, appendFeatures, setPasses } from '../plan/edit.ts';
import type { Feature } from '../plan/feature.ts';
import { parsePlan } from '../plan/parse.ts';
import { isPassing, isSessionsCheck, type Project } from '../project/project.ts';
import { checkFilesOf } from '../protocol/layout.ts';
import type { Repository } from '../repo/repository.ts';
import { UserError } from '../system/errors.ts';
import { listed, oneLine } from '../system/text.ts';

export interface Planned {
  text: string;
  added: string[];
  reopened: string[];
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

/** What a planning session did to the features that it was given. Of that, only a reviewer's reopenings are taken. */
export async function editsToFeatures(
  repository: Repository,
  { planFile }: Project,
  given: string,
  left: string,
): Promise<{ reworded: boolean; unticked: string[] }> {
  const texts = await repository.read([given, left]);
  try {
    const [was, is] = texts.map((text) => parsePlan(String(text), planFile));
    const words = (feature?: Feature): string | undefined => feature && feature.title + criteriaHash(feature);
    return {
      reworded: was!.features.some((feature) => words(feature) !== words(is!.byId.get(feature.id))),
      unticked: was!.features.flatMap(({ id, passes }) => (passes && is!.byId.get(id)?.passes === false ? id : [])),
    };
  } catch {
    // The session is told that its plan is unusable.
    return { reworded: false, unticked: [] };
  }
}

/** Why a reviewer reopened a feature: the lines of its notes that begin with the id, or else all of them. */
export function findingOn(id: string, { notes }: Work, project: Project): Setback {
  const lines = notes.split('\n').flatMap((line) => (line.startsWith(`${id}: `) ? line.slice(id.length + 2) : []));
  const detail = lines.join('\n') || notes || 'No reason was given.';
  return {
    reason: 'review',
    summary: `A reviewer found it wanting: ${oneLine(detail)}`,
    detail,
    checks: [project.checks.get(id)!],
  };
}

async function withNewFeatures(repository: Repository, project: Project, work: Work): Promise<Planned> {
  const { plan, planFile } = project;
  const [blob, given] = work.plan ? await repository.read([work.plan.id, `${work.base}:${planFile}`]) : [];
  if (!blob) return { text: plan?.text ?? '', added: [], reopened: [] };

  const draft = parsePlan(blob.toString(), planFile);
  const known = given && plan ? parsePlan(given.toString(), planFile).byId : plan?.byId;
  const fresh = draft.features.filter(({ id }) => !known?.has(id));
  const done = fresh.filter((feature) => feature.passes).map(({ id }) => id);
  if (done.length > 0)
    throw new UserError(`New features must start with "passes": false, and ${listed(done)} did not.`);
  if (!plan) return { text: adopt(draft), added: fresh.map(({ id }) => id), reopened: [] };

  const added = withFreeIds(project, fresh);
  const reopened = (work.reopens ?? []).filter((id) => plan.byId.has(id) && isPassing(project, plan.byId.get(id)!));
  const grown = parsePlan(appendFeatures(plan, added), planFile);
  return {
    text: setPasses(grown, new Map(reopened.map((id) => [id, false]))),
    added: added.map(({ id }) => id),
    reopened,
  };
}

/**
 * Another planner may have taken an id meanwhile. And one that a removed feature had may still lead to a check of the
 * person's, which would be taken for the new feature's.
 */
function withFreeIds(project: Project, features: Feature[]): Feature[] {
  const { plan, proofs, checkFiles, checksFolder } = project;
  const isTaken = (id: string): boolean =>
    plan!.byId.has(id) ||
    (proofs.records.has(id) &&
      checkFilesOf(checksFolder, id).some((path) => checkFiles.has(path) && !isSessionsCheck(project, path)));
  const names = new Map<string, string>();
  for (const { id } of features.filter((feature) => isTaken(feature.id))) {
    let suffix = 2;
    while (isTaken(`${id}-${suffix}`) || features.some((other) => other.id === `${id}-${suffix}`)) suffix++;
    names.set(id, `${id}-${suffix}`);
  }
  const nameOf = (id: string): string => names.get(id) ?? id;
  return features.map((feature) => ({ ...feature, id: nameOf(feature.id), dependsOn: feature.dependsOn.map(nameOf) }));
}
