import { criteriaHash } from '../plan/criteria.ts';
import type { Feature } from '../plan/feature.ts';
import { nearest } from '../plan/nearest.ts';
import type { Plan } from '../plan/parse.ts';
import type { Blob } from '../repo/repository.ts';
import { UserError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import type { Proofs } from './proofs.ts';

/** The person's project at one commit: everything that a decision depends on, read once. */
export interface Project {
  commit: string;
  /** The branch has no commit yet, and `commit` is a stand-in that never becomes part of it. */
  unborn: boolean;
  planFile: string;
  plan?: Plan;
  checksFolder: string;
  /** Every file in the checks folder. */
  checkFiles: Map<string, Blob>;
  /** Each feature's check, by id. */
  checks: Map<string, string>;
  brief?: string;
  notes: string;
  /** A line for each, the latest first. */
  recentCommits: string[];
  proofs: Proofs;
}

export function isPassing(project: Project, feature: Feature): boolean {
  return feature.passes && project.checks.has(feature.id);
}

/** Marked done by someone other than Pawl, with no check to show for it. */
export function isClaimed(project: Project, feature: Feature): boolean {
  return feature.passes && !project.checks.has(feature.id);
}

/** Only a project whose every feature has a shell check is sure never to open a page. */
export function mayOpenPages({ plan, checks }: Project): boolean {
  return !plan?.features.every(({ id }) => checks.get(id)?.endsWith('.sh'));
}

export function blobOf(project: Project, check: string): string {
  return project.checkFiles.get(check)?.id ?? '';
}

export function isSessionsCheck(project: Project, file: string): boolean {
  return project.proofs.sessionBlobs.has(blobOf(project, file));
}

/** Its criteria are no longer the ones that it was proven against. */
export function isReworded(project: Project, feature: Feature): boolean {
  const landing = project.proofs.landings.get(feature.id);
  return landing !== undefined && landing.criteria !== criteriaHash(feature);
}

export function featureOfCheck(project: Project, file: string): string | undefined {
  for (const [id, check] of project.checks) if (check === file) return id;
  return undefined;
}

/** `others` are further names that the person may have meant. */
export function noSuchFeature(project: Project, id: string, others: string[] = []): UserError {
  const meant = nearest(id, [...(project.plan?.byId.keys() ?? []), ...others]);
  return new UserError(
    `There is no feature with the id ${oneLine(id)}.${meant ? ` Did you mean ${oneLine(meant)}?` : ''}`,
    'To see the ids, type: pawl status',
  );
}
