import { criteriaHash } from '../../plan/criteria.ts';
import type { Feature } from '../../plan/feature.ts';
import { isClaimed, keepsNoCheck, type Project } from '../../project/project.ts';
import type { State } from '../state.ts';
import type { CheckFile, Draft, Repairs, Trial, Wording } from './parts.ts';
import { owedLooks } from './second-look.ts';
import { isSameFeature, newTask, type Task } from './task.ts';

/** A task as it stands on a given commit. A check or a repair that the branch has overtaken is left out. */
export interface ResolvedTask {
  id: string;
  task: Task;
  feature?: Feature;
  claimed: boolean;
  /** For an entry of that kind. Once no check of a tester's stands against its work, it goes on without any. */
  chore?: 'untried' | 'unopposed';
  draft?: Draft;
  repairs?: Repairs;
  /** The feature's check, on the branch or in the draft. */
  check?: string;
  /** What the testers add to the tree. A later file replaces an earlier one. */
  checkFiles: CheckFile[];
  /** What a tester who was cut short had written on top of those. */
  begun: CheckFile[];
  /** Of this work with these files. */
  trial?: Trial;
  /** The checks that need a second look before the work may land. */
  read: string[];
}

export function resolveTask(project: Project, state: State, id: string): ResolvedTask {
  const task = currentTask(project, state, id) ?? newTask();
  const feature = project.plan?.byId.get(id);
  const landed = project.checks.get(id);
  const blobAt = (path: string, ...over: CheckFile[]): string | undefined =>
    (over.findLast((file) => file.path === path)?.blob ?? project.checkFiles.get(path))?.id;
  const fits = (files: CheckFile[], under: CheckFile[] = []): boolean =>
    files.every(({ path, blob, replaces }) => [replaces, blob.id].includes(blobAt(path, ...under)));

  const isCurrent = feature && !landed && task.draft?.criteria === criteriaHash(feature) && fits(task.draft.files);
  const isUnopposed = task.next !== 'build' && task.unopposed === task.work?.commit;
  const chore = keepsNoCheck(project, feature) ? (isUnopposed ? 'unopposed' : 'untried') : undefined;
  const draft = isCurrent && chore !== 'unopposed' ? task.draft : undefined;
  const repaired = chore === 'unopposed' ? apartFrom(task.draft, task.repairs) : task.repairs;
  const repairs = repaired && fits(repaired.files, draft?.files) ? repaired : undefined;
  const files = new Map([...(draft?.files ?? []), ...(repairs?.files ?? [])].map((file) => [file.path, file]));
  const checkFiles = [...files.values()];

  const tried =
    task.trial?.work === task.work?.commit ? (task.trial?.proofs.flatMap((proof) => proof.files) ?? []) : [];
  const isTried =
    checkFiles.length > 0 &&
    checkFiles.every((file) => tried.some(({ path }) => path === file.path)) &&
    tried.every(({ path, blob }) => blobAt(path, ...checkFiles) === blob);
  return {
    id,
    task,
    feature,
    claimed: feature !== undefined && isClaimed(project, feature),
    chore,
    draft,
    repairs,
    check: landed ?? draft?.check,
    checkFiles,
    begun: task.begun && fits(task.begun, checkFiles) ? task.begun : [],
    trial: isTried ? task.trial : undefined,
    read: Object.keys(owedLooks(project, task, draft?.check)),
  };
}

function apartFrom(draft: Draft | undefined, repairs: Repairs | undefined): Repairs | undefined {
  const isOther = (path: string): boolean => !draft?.files.some((file) => file.path === path);
  const checks = repairs?.checks.filter(isOther) ?? [];
  return checks.length > 0
    ? { ...repairs, checks, files: repairs!.files.filter(({ path }) => isOther(path)) }
    : undefined;
}

export function wordingOf(feature: Feature): Wording {
  return { title: feature.title, criteria: criteriaHash(feature) };
}

/** Nothing if what is known under this id is about a feature that is gone, or had another title and other criteria. */
export function currentTask(project: Project, state: State, id: string): Task | undefined {
  const [task, feature] = [state.tasks.get(id), project.plan?.byId.get(id)];
  if (!task?.wording) return task;
  return feature && isSameFeature(task.wording, wordingOf(feature)) ? task : undefined;
}
