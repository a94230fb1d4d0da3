import { parsePlan, type Plan } from '../plan/parse.ts';
import {
  BRIEF_FILE,
  checkFilesOf,
  INIT_FILE,
  NOTES_FILE,
  PLAN_FILES,
  proofFile,
  PROOFS_FOLDER,
  REPLAY_FILE,
} from '../protocol/layout.ts';
import type { Blob, Repository } from '../repo/repository.ts';
import type { Settings } from '../settings/schema.ts';
import { UserError } from '../system/errors.ts';
import { isInside } from '../system/files.ts';
import { lacksOf } from './lacks.ts';
import { recordsFromTrailers } from './migration.ts';
import { proofsOf, type Project } from './project.ts';
import { parseRecord, type ProofRecord } from './proofs.ts';
import { landingsIn } from './trailers.ts';

const RECENT_COMMITS = 6;
/** The blob that each record was read from. */
const sources = new WeakMap<ProofRecord, string>();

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
  const [[brief, notes, init, ...plans], files, history] = await Promise.all([
    repository.read([BRIEF_FILE, NOTES_FILE, INIT_FILE, ...planFiles].map((path) => `${commit}:${path}`)),
    repository.files(commit, [`${layout.checks}/`, `${PROOFS_FOLDER}/`, REPLAY_FILE]),
    repository.log(commit, since?.commit),
  ]);
  const found = plans.findIndex(Boolean);
  const planFile = planFiles[Math.max(found, 0)]!;
  const plan = found === -1 ? undefined : parsePlan(plans[found]!.toString(), planFile);
  const lines = history.filter(({ merge }) => !merge).map(({ line }) => line);
  const isProof = (path: string): boolean => path.startsWith(`${PROOFS_FOLDER}/`);
  const checkFiles = new Map([...files].filter(([path]) => !isProof(path) && path !== REPLAY_FILE));
  const project = {
    commit,
    branch: repository.branch,
    unborn: false,
    planFile,
    plan,
    checksFolder: layout.checks,
    checkFiles,
    checks: checksOf(plan, layout.checks, checkFiles),
    brief: brief?.toString(),
    notes: notes?.toString() ?? '',
    recentCommits: [...lines.reverse(), ...(since?.recentCommits ?? [])].slice(0, RECENT_COMMITS),
    isPawls: history.at(-1)?.trailers.some(([key]) => key === 'Task') ?? since!.isPawls,
    hasReplay: files.has(REPLAY_FILE),
    landings: landingsIn(history, since?.landings),
  };

  const proofFiles = [...files].filter(([path]) => isProof(path) && path.endsWith('.json'));
  const older = (): ProofRecord[] | Promise<ProofRecord[]> =>
    since ? [...since.proofs.records.values()] : recordsFromTrailers(repository, project, history);
  const records = await (proofFiles.length > 0 ? readRecords(repository, proofFiles, since) : older());

  const elsewhere = records
    .flatMap((record) => record.files.map(({ path }) => path))
    .filter((path) => !isInside(path, layout.checks));
  for (const [path, blob] of elsewhere.length > 0 ? await repository.files(commit, elsewhere) : [])
    checkFiles.set(path, blob);
  // Tests that coders add to a project that had none are noticed at the next run, and not in the middle of one.
  const isSetUp = since?.plan !== undefined && since.lacks.length === 0;
  return {
    ...project,
    proofs: proofsOf(project, records, proofFiles.length === 0 && records.length > 0),
    lacks: isSetUp || !plan ? [] : await lacksOf(repository, project, init !== undefined),
  };
}

/** Those that `since` has too are not read again. A record counts only under its own name. */
async function readRecords(repository: Repository, files: [string, Blob][], since?: Project): Promise<ProofRecord[]> {
  const known = new Map(Array.from(since?.proofs.records.values() ?? [], (record) => [sources.get(record), record]));
  const unread = files.filter(([, { id }]) => !known.has(id));
  const contents = unread.length > 0 ? await repository.read(unread.map(([, { id }]) => id)) : [];
  for (const [index, [path, { id }]] of unread.entries()) {
    const record = parseRecord(contents[index], path);
    sources.set(record, id);
    known.set(id, record);
  }
  return files.flatMap(([path, { id }]) => (proofFile(known.get(id)!.id) === path ? known.get(id)! : []));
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
    isPawls: false,
    hasReplay: false,
    lacks: [],
    landings: new Map(),
  };
  const planFile = plan?.file ?? planFilesOf(layout)[0]!;
  return { ...nothing, planFile, plan, checksFolder: layout.checks, proofs: proofsOf(nothing, []) };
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
