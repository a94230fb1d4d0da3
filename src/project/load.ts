import { parsePlan, type Plan } from '../plan/parse.ts';
import { BRIEF_FILE, checkFilesOf, NOTES_FILE, PLAN_FILES } from '../protocol/layout.ts';
import type { Blob, Repository } from '../repo/repository.ts';
import type { Settings } from '../settings/schema.ts';
import { UserError } from '../system/errors.ts';
import type { Project } from './project.ts';
import { readProofs } from './proofs.ts';

const RECENT_COMMITS = 6;

export type Layout = Pick<Settings, 'plan' | 'checks'>;

export function planFilesOf({ plan }: Layout): readonly string[] {
  return plan ? [plan] : PLAN_FILES;
}

/** With `ancestor`, only the history since that project is read. */
export async function loadProject(
  repository: Repository,
  commit: string,
  layout: Layout,
  ancestor?: Project,
): Promise<Project> {
  const planFiles = planFilesOf(layout);
  const since = ancestor?.unborn ? undefined : ancestor;
  const [[brief, notes, ...plans], checkFiles, history] = await Promise.all([
    repository.read([BRIEF_FILE, NOTES_FILE, ...planFiles].map((path) => `${commit}:${path}`)),
    repository.files(commit, [`${layout.checks}/`]),
    repository.log(commit, since?.commit),
  ]);
  const found = plans.findIndex(Boolean);
  const planFile = planFiles[Math.max(found, 0)]!;
  const plan = found === -1 ? undefined : parsePlan(plans[found]!.toString(), planFile);
  const lines = history.filter(({ merge }) => !merge).map(({ line }) => line);
  return {
    commit,
    unborn: false,
    planFile,
    plan,
    checksFolder: layout.checks,
    checkFiles,
    checks: checksOf(plan, layout.checks, checkFiles),
    brief: brief?.toString(),
    notes: notes?.toString() ?? '',
    recentCommits: [...lines.reverse(), ...(since?.recentCommits ?? [])].slice(0, RECENT_COMMITS),
    proofs: readProofs(history, since?.proofs),
  };
}

/** A plan that is in no commit, or not yet made. It has no checks, so whatever it marks as done is a claim. */
export function looseProject(layout: Layout, plan?: Plan): Project {
  const nothing = {
    commit: '',
    unborn: true,
    checkFiles: new Map(),
    checks: new Map(),
    notes: '',
    recentCommits: [],
    proofs: readProofs([]),
  };
  return { ...nothing, planFile: plan?.file ?? planFilesOf(layout)[0]!, plan, checksFolder: layout.checks };
}

function checksOf(plan: Plan | undefined, folder: string, files: Map<string, Blob>): Map<string, string> {
  const checks = new Map<string, string>();
  for (const { id } of files.size > 0 ? (plan?.features ?? []) : []) {
    const [file, other] = checkFilesOf(folder, id).filter((path) => files.has(path));
    if (other) throw new UserError(`${id} has two checks, ${file} and ${other}.`, 'Keep one of them, and commit.');
    if (file) checks.set(id, file);
  }
  return checks;
}
