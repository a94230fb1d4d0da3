/** What one task needs next. Pure, and shared by the decision, the steps and the status. */
import type { Role } from '../jobs/job.ts';
import { choreOf, CHORES } from '../journal/chores.ts';
import type { CheckFile, Draft, Repairs } from '../journal/events.ts';
import type { State } from '../journal/state.ts';
import { newTask, type Task } from '../journal/task.ts';
import { criteriaHash } from '../plan/criteria.ts';
import type { Feature } from '../plan/feature.ts';
import { isClaimed, isPassing, type Project } from '../project/project.ts';
import type { Proof } from '../project/proofs.ts';

/** A task as it stands on a given commit. A check or a repair that the branch has overtaken is left out. */
export interface Standing {
  id: string;
  task: Task;
  feature?: Feature;
  claimed: boolean;
  draft?: Draft;
  repairs?: Repairs;
  /** The feature's check, on the branch or in the draft. */
  check?: string;
  /** What the testers add to the tree. A later file replaces an earlier one. */
  checkFiles: CheckFile[];
}

export function standingOf(project: Project, state: State, id: string): Standing {
  const task = state.tasks.get(id) ?? newTask();
  const feature = project.plan?.byId.get(id);
  const landed = project.checks.get(id);
  const draft = feature && !landed && task.draft?.criteria === criteriaHash(feature) ? task.draft : undefined;
  const blobAt = (path: string): string | undefined =>
    (draft?.files.find((file) => file.path === path)?.blob ?? project.checkFiles.get(path))?.id;
  const repairs = task.repairs?.files.every((file) => file.replaces === blobAt(file.path)) ? task.repairs : undefined;
  const files = new Map([...(draft?.files ?? []), ...(repairs?.files ?? [])].map((file) => [file.path, file]));
  const claimed = feature !== undefined && isClaimed(project, feature);
  return { id, task, feature, claimed, draft, repairs, check: landed ?? draft?.check, checkFiles: [...files.values()] };
}

export function needOf(standing: Standing): Role | 'proof' | 'gate' | 'audit' {
  const { id, task, feature, claimed, draft, repairs, check } = standing;
  const chore = choreOf(id);
  if (task.next === 'dispute') return 'tester';
  // A claim whose check failed is reopened before anyone builds it.
  if (task.next === 'build' && claimed) return draft ? 'audit' : 'tester';
  if (task.next === 'build') return chore ? CHORES[chore].role : 'coder';
  if (feature && !check) return 'tester';
  return (draft && lacksProof(standing)) || (repairs && !repairs.proven) ? 'proof' : 'gate';
}

/** A check cannot fail on the commit before the work if the feature was already there. */
export function proofFor({ task: { work } }: Standing): Proof {
  return !work || work.commit === work.base || work.alreadyWorks
    ? { against: 'blank' }
    : { against: 'before', commit: work.base };
}

export function lacksProof(standing: Standing): boolean {
  const proof = standing.draft?.proof;
  // A weak proof is made again once there is work for the check to fail without.
  return (
    !proof ||
    (proof.against === 'blank' &&
      proofFor(standing).against === 'before' &&
      standing.draft?.provenFor !== standing.task.work?.commit)
  );
}

export function isSettled(project: Project, feature: Feature, trustClaims: boolean): boolean {
  return isPassing(project, feature) || (trustClaims && feature.passes);
}

/** The dependencies that a feature still waits for. A claim is tested whatever it depends on. */
export function unmetDependencies(project: Project, feature: Feature, trustClaims: boolean): string[] {
  if (feature.passes) return [];
  return feature.dependsOn.filter((id) => !isSettled(project, project.plan!.byId.get(id)!, trustClaims));
}
