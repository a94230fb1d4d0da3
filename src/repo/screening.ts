/** Which of a session's files stay out of its work: secrets, build output, huge files and links that lead away. */
import { existsSync, lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { isSecretsFile, MANIFESTS, outputAround, secretsIn } from '../protocol/file-kinds.ts';
import type { LeftOut } from '../protocol/left-out.ts';
import { isInside, realPathOf } from '../system/files.ts';
import { filtersOn } from './conversions.ts';
import { listOf, type Git } from './git.ts';
import type { Repository } from './repository.ts';

/** GitHub warns of a file from this size on, and refuses one of twice that. */
const LARGEST_MB = 50;
/** In bytes. macOS can name no longer path, and the person's own folder goes in front of it. */
const LONGEST_PATH = 800;
const ASK = 'Only "allowCommit" in pawl.json lets that land';

export interface Screen {
  repository: Repository;
  /** Runs in the workspace, with the index that the session started from. */
  git: Git;
  workspace: string;
  /** The commit that the session started from. */
  parent: string;
  /** What the person allows, whatever it is. */
  isAllowed: (path: string) => boolean;
  /** Where logs and databases are fixtures. */
  checksFolder: string;
  /** Values that the person handed to the job. */
  secrets: string[];
}

export interface Finding extends LeftOut {
  /** The files that it stands for. */
  files: string[];
  /** The one file with its secrets struck out, so that the rest of the work in it is not lost. */
  redacted?: Buffer;
}

/** `added` are new files, and `modified` are tracked ones. */
export async function screen(subject: Screen, added: string[], modified: string[]): Promise<Finding[]> {
  const doubted = (paths: string[]): string[] => paths.filter((path) => !subject.isAllowed(path));
  const findings = await buildOutput(subject, doubted(added));
  const found = new Set(findings.flatMap(({ files }) => files));
  const isNew = new Set(added);

  const singles: Finding[] = [];
  for (const path of doubted([...added, ...modified]).filter((one) => !found.has(one))) {
    const finding = await inspect(subject, path, isNew.has(path));
    if (finding) singles.push({ path, files: [path], ...finding });
  }
  if (singles.length === 0) return findings;
  // What the person has put under a filter, such as Git LFS or git-crypt, is stored as a pointer or encrypted.
  const files = singles.map(({ path }) => path).filter((path) => isRegular(subject.workspace, path));
  const filters = await filtersOn(subject.repository, subject.parent, files);
  return [...findings, ...singles.filter(({ path }) => !filters.has(path))];
}

export function outputIn(workspace: string, path: string): string | undefined {
  return outputAround(path, (folder) => MANIFESTS.some((name) => existsSync(join(workspace, folder, name))));
}

/** By path, the rule of git's that decides whether it is ignored, as `FILE:LINE:PATTERN`. */
export async function ignoreRules(git: Git, paths: string[]): Promise<Map<string, string>> {
  // This command refuses literal pathspecs, and `./` keeps it from reading a name as magic.
  const { stdout } = await git
    .with({ GIT_LITERAL_PATHSPECS: '0' })
    .try(['check-ignore', '--no-index', '--verbose', '-z', '--stdin'], listOf(paths.map((path) => `./${path}`)));
  const rules = stdout.toString().matchAll(/([^\0]*)\0(\d+)\0([^\0]*)\0\.\/([^\0]*)\0/g);
  return new Map(Array.from(rules, ([, file, line, pattern, path]) => [path!, `${file}:${line}:${pattern}`]));
}

/** A project that commits such a folder already, or whose .gitignore has a `!` line for it, means to. */
async function buildOutput({ git, workspace, checksFolder }: Screen, added: string[]): Promise<Finding[]> {
  const groups = new Map<string, string[]>();
  for (const path of added) {
    const output = isInside(path, checksFolder) ? undefined : outputIn(workspace, path);
    if (output)
      groups
        .set(output, groups.get(output) ?? [])
        .get(output)!
        .push(path);
  }
  if (groups.size === 0) return [];
  const folders = [...groups.keys()].filter((path) => path.endsWith('/'));
  const tracked = folders.length > 0 ? await git.fields(['ls-files', '-z', '--', ...folders]) : [];
  const rules = await ignoreRules(
    git,
    [...groups.keys()].map((path) => path.replace(/\/$/, '')),
  );
  return [...groups]
    .filter(([path]) => !rules.has(path.replace(/\/$/, '')) && !tracked.some((file) => file.startsWith(path)))
    .map(([path, files]) => ({
      path,
      files,
      why: 'it looks like build output, a log or a database. If it is source, add a "!" line for it to .gitignore',
    }));
}

export async function inspect(
  { git, workspace, parent, secrets }: Screen,
  path: string,
  isNew: boolean,
): Promise<Pick<Finding, 'why' | 'redacted'> | undefined> {
  if (Buffer.byteLength(path) > LONGEST_PATH) return { why: 'its path is too long' };
  const file = join(workspace, path);
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return { why: 'its name is not UTF-8' };
  if (stats.isSymbolicLink())
    return leadsAway(workspace, file) ? { why: `it is a link to outside the project. ${ASK}` } : undefined;
  if (stats.size > LARGEST_MB * 1e6) {
    const before = isNew ? 0 : Number(await git.text(['cat-file', '-s', `${parent}:${path}`]));
    return before > LARGEST_MB * 1e6 ? undefined : { why: `it is larger than ${LARGEST_MB} MB. ${ASK}` };
  }

  // latin1 keeps every byte.
  const contents = readFileSync(file, 'latin1');
  if (isNew && isSecretsFile(path, contents))
    return { why: `a file of that name holds secrets. Have init.sh make it, or commit an example. ${ASK}` };
  const fresh: string[] = [];
  for (const secret of new Set(secretsIn(contents, secrets))) {
    const input = Buffer.from(secret, 'latin1');
    if ((await git.try(['grep', '--quiet', '-F', '-f', '-', parent], { input })).status !== 0) fresh.push(secret);
  }
  if (fresh.length === 0) return undefined;
  const redacted = fresh.reduce((text, secret) => text.replaceAll(secret, '[a secret]'), contents);
  return {
    why: `it holds a secret. Read that from the environment. ${ASK}`,
    redacted: redacted.includes('PRIVATE KEY-----') ? undefined : Buffer.from(redacted, 'latin1'),
  };
}

function leadsAway(workspace: string, link: string): boolean {
  const target = readlinkSync(link);
  const ends = [resolve(dirname(link), target), realPathOf(link) ?? workspace];
  return isAbsolute(target) || ends.some((end) => !isInside(end, workspace) || isInside(end, join(workspace, '.git')));
}

function isRegular(workspace: string, path: string): boolean {
  return (
    Buffer.byteLength(path) <= LONGEST_PATH &&
    Boolean(lstatSync(join(workspace, path), { throwIfNoEntry: false })?.isFile())
  );
}
