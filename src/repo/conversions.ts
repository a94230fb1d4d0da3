/**
 * What git does to a file between a folder and a commit: line ends, encodings, and filters such as Git LFS and
 * git-crypt. The person's own git does all of it, with their settings.
 */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { LeftOut } from '../protocol/left-out.ts';
import { isInside, remove } from '../system/files.ts';
import { oneLine } from '../system/text.ts';
import { listOf, type Git } from './git.ts';
import type { Blob, Change, Repository } from './repository.ts';

export const ATTRIBUTES_FILE = '.gitattributes';

/** The one filter that is known to hide nothing. Any other may be keeping a secret. */
const LFS = 'lfs';
const FILTER_COMMAND = /^filter\.(.+)\.(clean|smudge|process)$/;

export interface Stored {
  /** By path, for the files that git stores otherwise than they were written. */
  converted: Map<string, Blob>;
  refused: LeftOut[];
}

/** The commands of the person's filters, by setting. */
export async function filterCommands(repository: Repository): Promise<[setting: string, command: string][]> {
  return [...(await repository.config())].filter(([setting, command]) => FILTER_COMMAND.test(setting) && command);
}

/** What the person's `git add` would store for these changes, which lead from the commit `from` to `to`. */
export async function asStored(repository: Repository, from: string, to: string, changes: Change[]): Promise<Stored> {
  const stored: Stored = { converted: new Map(), refused: [] };
  const files = changes.filter(({ before, after }) => (after ?? before)!.mode.startsWith('100'));
  await underAttributes(repository, to, pathsOf(files), async (git, folder) => {
    const filters = await attributeOf(git, 'filter', pathsOf(files));
    const added: Change[] = [];
    for (const change of files) {
      const why = filters.has(change.path) && (await objection(repository, from, change, filters.get(change.path)!));
      if (why) stored.refused.push({ path: change.path, why });
      else if (change.after) added.push(change);
    }

    for (const { path, after } of added) place(folder, path, (await repository.read([after!.id]))[0]!);
    // Under `text=auto`, the line ends that a file was committed with decide.
    const input = added.map(({ path, before }) => (before ? `${before.mode} ${before.id}\t${path}\0` : '')).join('');
    await git.text(['update-index', '-z', '--index-info'], { input });
    const failed = await add(git, pathsOf(added));
    stored.refused.push(...failed);

    const entries = await git.fields(['ls-files', '-z', '--format=%(objectname)%(path)']);
    const ids = new Map(entries.map((entry) => [entry.slice(to.length), entry.slice(0, to.length)]));
    for (const { path, after } of added.filter((file) => !failed.some((other) => other.path === file.path))) {
      if (ids.get(path) !== after!.id) stored.converted.set(path, { mode: after!.mode, id: ids.get(path)! });
      else if (filters.has(path) && (await isSealed(repository, path, after!, filters.get(path)!)))
        stored.refused.push({ path, why: `it is a copy of a file that the filter ${filters.get(path)} keeps sealed` });
    }
  });
  return stored;
}

/** The name of the filter on each of these paths that has one, in `commit`. */
export async function filtersOn(repository: Repository, commit: string, paths: string[]): Promise<Map<string, string>> {
  return (await underAttributes(repository, commit, paths, (git) => attributeOf(git, 'filter', paths))) ?? new Map();
}

/**
 * Rewrites the files of a workspace that a checkout would convert, and returns their paths. What the person wrote
 * under a filter stays as it is stored, and so do the checks, whose bytes no session's attributes may change.
 */
export async function convertInPlace(
  repository: Repository,
  commit: string,
  { workspace, index, checksFolder }: { workspace: string; index: string; checksFolder?: string },
): Promise<string[]> {
  const git = await personsGit(repository, workspace, index, 'out');
  const anyOfThese = ':(exclude,attr:!filter !eol !working-tree-encoding)';
  const paths = await git.fields(['ls-files', '-z', '--', '.', anyOfThese]);
  if (paths.length === 0) return [];
  const [filters, ends, encodings] = await Promise.all([
    attributeOf(git, 'filter', paths),
    attributeOf(git, 'eol', paths),
    attributeOf(git, 'working-tree-encoding', paths),
  ]);

  const converted: string[] = [];
  for (const path of paths) {
    const filter = filters.get(path);
    const isCheck = checksFolder !== undefined && isInside(path, checksFolder);
    const differs = filter
      ? filter === LFS || (await repository.lastChangedByPawl(path, commit))
      : ends.get(path) === 'crlf' || encodings.has(path);
    if (differs && !(isCheck && (!filter || encodings.has(path)))) converted.push(path);
  }
  // git passes over a file that it takes to be up to date.
  for (const path of converted) rmSync(join(workspace, path), { force: true, recursive: true });
  if (converted.length > 0) await git.text(['checkout-index', '--force', '-z', '--stdin'], listOf(converted));
  return converted;
}

/** Why a change to a filtered file cannot be taken. */
async function objection(
  repository: Repository,
  commit: string,
  { path, before }: Change,
  filter: string,
): Promise<string | undefined> {
  if (!(await filterCommands(repository)).some(([setting]) => setting.startsWith(`filter.${filter}.`)))
    return `it belongs under the git filter ${filter}, which is not set up in the person's repository`;
  if (
    before &&
    !(await repository.lastChangedByPawl(path, commit)) &&
    (await isSealed(repository, path, before, filter))
  )
    return `the git filter ${filter} keeps it sealed, so only the person can change it`;
  return undefined;
}

/** Whether what is stored hides what the person would see. */
async function isSealed(repository: Repository, path: string, { id }: Blob, filter: string): Promise<boolean> {
  if (filter === LFS) return false;
  const opened = await repository.git.try([...AS_ON_LINUX, 'cat-file', '--filters', `--path=${path}`, id]);
  return opened.status === 0 && !opened.stdout.equals((await repository.read([id]))[0]!);
}

/** Returns the files that git could not add. One failure ends a whole call, so each then gets its own. */
async function add(git: Git, paths: string[]): Promise<LeftOut[]> {
  const { status, stderr } = await git.try(['update-index', '--add', '--replace', '-z', '--stdin'], listOf(paths));
  if (status === 0) return [];
  if (paths.length === 1) return [{ path: paths[0]!, why: `git cannot store it: ${oneLine(stderr)}` }];
  const failed: LeftOut[] = [];
  for (const path of paths) failed.push(...(await add(git, [path])));
  return failed;
}

/** Gives `work` a folder that holds the attributes of `commit`. It is not called if nothing could be converted. */
async function underAttributes<T>(
  repository: Repository,
  commit: string,
  paths: string[],
  work: (git: Git, folder: string) => Promise<T>,
): Promise<T | undefined> {
  if (paths.length === 0) return undefined;
  const files = [...new Set(paths.flatMap(foldersAbove))].map((folder) => join(folder, ATTRIBUTES_FILE));
  const [contents, config, personal] = await Promise.all([
    repository.read(files.map((file) => `${commit}:${file}`)),
    repository.config(),
    repository.personalRules('attributes'),
  ]);
  if (!contents.some(Boolean) && !config.has('core.autocrlf') && !personal.trim()) return undefined;

  mkdirSync(repository.pawlFolder, { recursive: true });
  const temporary = mkdtempSync(join(repository.pawlFolder, 'adding-'));
  const folder = join(temporary, 'files');
  try {
    mkdirSync(folder);
    files.forEach((file, index) => contents[index] && place(folder, file, contents[index]));
    return await work(await personsGit(repository, folder, join(temporary, 'index'), 'in'), folder);
  } finally {
    remove(temporary);
  }
}

const AS_ON_LINUX = ['-c', 'core.autocrlf=false', '-c', 'core.eol=lf'];

/** git with the person's settings, on other files than theirs. `way` is whether they go in to git or come out of it. */
async function personsGit(repository: Repository, folder: string, index: string, way: 'in' | 'out'): Promise<Git> {
  const settings = new Map([
    ['core.safecrlf', 'false'],
    ['core.splitIndex', 'false'],
    ['core.sparseCheckout', 'false'],
  ]);
  if (way === 'out') settings.set('core.autocrlf', 'false').set('core.eol', 'lf');
  for (const [setting, command] of await filterCommands(repository)) {
    const name = FILTER_COMMAND.exec(setting)![1]!;
    // Otherwise, git stores a file as it is when its filter fails.
    settings.set(`filter.${name}.required`, String(way === 'in'));
    // A filter starts in the person's folder, where no program is an agent's. But Git LFS measures what it adds on disk.
    if (way === 'out' || name !== LFS)
      settings.set(setting, `unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; cd "$PAWL_PROJECT" || exit; ${command}`);
  }
  const variables = [...settings].flatMap(([key, value], at) => [
    [`GIT_CONFIG_KEY_${at}`, key],
    [`GIT_CONFIG_VALUE_${at}`, value],
  ]);
  const places = {
    ...Object.fromEntries(variables),
    GIT_CONFIG_COUNT: String(settings.size),
    GIT_DIR: repository.gitFolder,
    GIT_WORK_TREE: folder,
    GIT_INDEX_FILE: index,
    GIT_LITERAL_PATHSPECS: '0',
    PAWL_PROJECT: repository.root,
  };
  return repository.git.with(places, folder);
}

/** By path, for those on which the attribute has a value. */
async function attributeOf(git: Git, name: string, paths: string[]): Promise<Map<string, string>> {
  const fields = await git.fields(['check-attr', '-z', '--stdin', name], listOf(paths));
  const values = paths.map((path, index): [string, string] => [path, fields[3 * index + 2]!]);
  return new Map(values.filter(([, value]) => !['unspecified', 'unset', 'set'].includes(value)));
}

function foldersAbove(path: string): string[] {
  return path === '.' ? [] : [dirname(path), ...foldersAbove(dirname(path))];
}

function pathsOf(changes: Change[]): string[] {
  return changes.map(({ path }) => path);
}

function place(folder: string, path: string, contents: Buffer): void {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), contents);
}
