import { criteriaHash } from '../../plan/criteria.ts';
import type { Feature } from '../../plan/feature.ts';
import { isClaimed, type Project } from '../../project/project.ts';
import type { CheckFile, Draft, Repairs } from '../events.ts';
import type { State } from '../state.ts';
import { newTask, type Task } from './task.ts';

/** A task as it stands on a given commit. A check or a repair that the branch has overtaken is left out. */
export interface ResolvedTask {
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

export function resolveTask(project: Project, state: State, id: string): ResolvedTask {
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
