import { criteriaHash } from '../plan/criteria.ts';
import type { Feature } from '../plan/feature.ts';
import { nearest } from '../plan/nearest.ts';
import type { Plan } from '../plan/parse.ts';
import type { Blob } from '../repo/repository.ts';
import { UserError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import type { ProofRecord } from './proofs.ts';
import type { Landing } from './trailers.ts';

/** The person's project at one commit: everything that a decision depends on, read once. */
export interface Project {
  commit: string;
  /** If it was named with `--branch`. */
  branch?: string;
  /** The branch has no commit yet, and `commit` is a stand-in that never becomes part of it. */
  unborn: boolean;
  planFile: string;
  plan?: Plan;
  checksFolder: string;
  /** Every file in the checks folder, and the tests that testers have put among the project's own. */
  checkFiles: Map<string, Blob>;
  /** Each feature's check, by id. */
  checks: Map<string, string>;
  brief?: string;
  notes: string;
  /** A line for each, the latest first. */
  recentCommits: string[];
  /** The commit is one of Pawl's own. */
  isPawls: boolean;
  /** It has the script that runs its browser checks without Pawl. */
  hasReplay: boolean;
  landings: Map<string, Landing[]>;
  proofs: Proofs;
  /** What the initializer has to write before anything else is done. */
  lacks: string[];
}

export interface Proofs {
  /** By id. One may be of a feature that has since been reworded, or has left the plan. */
  records: Map<string, ProofRecord>;
  /** The features whose record is of their criteria and their check as they are now. */
  current: Set<string>;
  /** The versions of files in the checks folder that sessions wrote. Any other is the person's. */
  authors: Map<string, 'tester' | 'initializer'>;
  /** The records were read from the trailers of 0.1.0, and are not in the tree yet. */
  unsaved: boolean;
}

export function proofsOf(
  { plan, checks, checkFiles }: Pick<Project, 'plan' | 'checks' | 'checkFiles'>,
  list: ProofRecord[],
  unsaved = false,
): Proofs {
  const isThere = ({ path, blob }: ProofRecord['files'][number]): boolean => checkFiles.get(path)?.id === blob;
  const current = list.filter(({ id, digest, files }) => {
    const feature = plan?.byId.get(id);
    return (
      feature && digest === criteriaHash(feature) && files.some((file) => file.path === checks.get(id) && isThere(file))
    );
  });
  const authors = list.flatMap(({ files }) =>
    files.flatMap((file) => (file.author !== 'person' && isThere(file) ? [[file.path, file.author] as const] : [])),
  );
  const records = new Map(list.map((record) => [record.id, record]));
  return { records, current: new Set(current.map(({ id }) => id)), authors: new Map(authors), unsaved };
}

/** What Pawl knows of the feature as it is now worded, with the check that it now has. */
export function recordOf({ proofs }: Project, id: string): ProofRecord | undefined {
  return proofs.current.has(id) ? proofs.records.get(id) : undefined;
}

export function isPassing(project: Project, feature: Feature): boolean {
  return feature.passes && recordOf(project, feature.id)?.passed === true;
}

/** Its check is part of every gate, whether or not Pawl has seen it pass yet. */
export function isMarkedWithCheck(project: Project, feature: Feature): boolean {
  return feature.passes && project.checks.has(feature.id);
}

/** Marked done by someone other than Pawl, with no check to show for it. */
export function isClaimed(project: Project, feature: Feature): boolean {
  return feature.passes && !project.checks.has(feature.id) && feature.kind !== 'chore';
}

/** An entry of the kind `chore`, unless the person has written it a check. */
export function keepsNoCheck(project: Project, feature: Feature | undefined): boolean {
  return feature?.kind === 'chore' && !project.checks.has(feature.id);
}

/** Nothing is left to do for it: it is proven, or is a chore that is done. */
export function isFinished(project: Project, feature: Feature): boolean {
  return isPassing(project, feature) || (feature.passes && keepsNoCheck(project, feature));
}

/** Only a project whose every feature has a shell check is sure never to open a page. */
export function mayOpenPages({ plan, checks }: Project): boolean {
  return !plan?.features.every(({ id, kind }) => checks.get(id)?.endsWith('.sh') ?? kind === 'chore');
}

export function blobOf(project: Project, check: string): string {
  return project.checkFiles.get(check)?.id ?? '';
}

export function isSessionsCheck(project: Project, file: string): boolean {
  return project.proofs.authors.has(file);
}

/** It is marked done, or has a tester's check, on the strength of other criteria than it has now. */
export function isReworded(project: Project, feature: Feature): boolean {
  const [record, check] = [project.proofs.records.get(feature.id), project.checks.get(feature.id)];
  if (!record || !check || project.proofs.current.has(feature.id)) return false;
  return record.digest !== criteriaHash(feature) && (feature.passes || isSessionsCheck(project, check));
}

/** The commits that landed it as it is now worded, as far as the history still shows them. */
export function landingsOf(project: Project, id: string): string[] {
  const { digest } = recordOf(project, id) ?? {};
  return (project.landings.get(id) ?? []).flatMap(({ commit, criteria }) => (criteria === digest ? commit : []));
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
