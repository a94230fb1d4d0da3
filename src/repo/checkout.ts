import { hash } from 'node:crypto';
import { copyFileSync, existsSync, lstatSync, mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { DEBRIS } from '../protocol/file-kinds.ts';
import { clearFolder, makeRealFolder, readIfThere, realPathOf, remove } from '../system/files.ts';
import { parseJson } from '../system/json-lines.ts';
import { convertInPlace } from './conversions.ts';
import { Git, listOf, NO_USER_CONFIG } from './git.ts';
import type { Repository, Submodule } from './repository.ts';

/** By path, how each file that was converted after its checkout then stood on disk. */
const CONVERTED_FILE = 'converted.json';
const LENT_INDEX = 'index-to-lend';

interface CheckoutOptions {
  repository: Repository;
  workspace: string;
  gitFolder: string;
  env: NodeJS.ProcessEnv;
  /** The workspace's lock. git holds it too, so that a call which outlives Pawl cannot write under the next run. */
  lock: number;
}

export interface Reset {
  /** The names and paths of the only ignored files that may stay. Without it, all do. */
  only?: { names: string[]; paths: string[] };
  checksFolder?: string;
  /** Files that are handed to jobs, and must never land. */
  copied?: string[];
  /** The person's own rules for what git ignores. */
  ignored?: string;
}

/**
 * A workspace's files, read and written from outside the sandbox. It has a git folder and an index of its own that no
 * job can reach, because git obeys the configuration of any repository that it runs in.
 */
export class Checkout {
  readonly repository: Repository;
  readonly workspace: string;
  readonly git: Git;
  /** Submodules that stay empty, because the person's folder does not have them. */
  lacking: string[] = [];
  readonly #options: CheckoutOptions;
  #nested: Checkout[] = [];
  #submodules?: { commit: string; list: Promise<Submodule[]> };

  constructor(options: CheckoutOptions) {
    const { repository, workspace, gitFolder, env, lock } = options;
    this.#options = options;
    this.repository = repository;
    this.workspace = workspace;
    const places = { GIT_DIR: gitFolder, GIT_WORK_TREE: workspace, GIT_OBJECT_DIRECTORY: repository.objectsFolder };
    this.git = new Git(workspace, { PATH: env.PATH }, { ...NO_USER_CONFIG, ...places }, lock);
    mkdirSync(workspace, { recursive: true });
    this.#writeGitFolder(gitFolder, {});
    for (const index of ['index', LENT_INDEX]) rmSync(this.#own(`${index}.lock`), { force: true });
  }

  /** Makes the files what a checkout of `commit` would be, writing only those that differ. */
  async reset(commit: string, { only, checksFolder, copied = [], ignored = '' }: Reset = {}): Promise<void> {
    const clone = join(this.workspace, '.git');
    remove(clone);
    const neverTaken = [...DEBRIS, ...copied.map(literalPattern)];
    writeFileSync(this.#own('info/exclude'), [ignored, ...neverTaken, ''].join('\n'));
    const [submodules] = await Promise.all([
      this.#submodulesOf(commit),
      this.git.text(['read-tree', '--reset', '-u', commit]),
    ]);
    const kept = only
      ? ['-x', ...[...only.names, ...only.paths.map(literalPattern)].flatMap((one) => ['-e', one])]
      : [];
    await this.git.text(['clean', '-ffdq', ...kept]);
    await this.#convert(commit, checksFolder);

    this.#nested = [];
    this.lacking = submodules.filter(({ copy }) => !copy).map(({ path }) => path);
    for (const submodule of submodules) {
      const folder = makeRealFolder(this.workspace, submodule.path);
      const nested = submodule.copy && this.#checkoutOf(submodule);
      if (nested) this.#nested.push(nested);
      await (nested?.reset(submodule.commit, { only: only && { ...only, paths: [] } }) ?? clearFolder(folder));
    }
    this.lend(clone, commit);
  }

  /** Makes an ordinary git folder for a job to use as it likes. It borrows objects, and Pawl never reads it. */
  lend(folder: string, commit: string): void {
    this.#writeGitFolder(folder, {
      'refs/heads/main': `${commit}\n`,
      'objects/info/alternates': `${this.repository.objectsFolder}\n`,
      'info/exclude': readIfThere(this.#own('info/exclude')),
    });
    copyIndex(this.#own(LENT_INDEX), join(folder, 'index'));
    const shallow = join(this.repository.commonFolder, 'shallow');
    if (existsSync(shallow)) copyFileSync(shallow, join(folder, 'shallow'));
  }

  /** Tells whether a file differs from its commit only because `reset` converted it. */
  conversions(): (path: string) => boolean {
    const stamps = new Map(parseJson<[string, string][]>(readIfThere(this.#own(CONVERTED_FILE))));
    return (path) => stamps.has(path) && stamps.get(path) === this.#stampOf(path);
  }

  /** The submodules of `commit`, and the paths in them that a job has changed. */
  async changedSubmodules(commit: string): Promise<{ all: string[]; changed: string[] }> {
    const submodules = await this.#submodulesOf(commit);
    const changed = await Promise.all(
      submodules.map(async (submodule) => {
        const { path, copy } = submodule;
        const folder = join(this.workspace, path);
        if (realPathOf(folder) !== folder || !statSync(folder).isDirectory()) return [path];
        // Without a copy, the index is empty, and every file is new.
        const nested = this.#checkoutOf({ ...submodule, copy: copy ?? this.repository });
        const listing = ['ls-files', '-z', '--others', '--modified', '--exclude-standard'];
        const isAsConverted = nested.conversions();
        return (await nested.git.fields(listing)).flatMap((file) => (isAsConverted(file) ? [] : `${path}/${file}`));
      }),
    );
    return { all: submodules.map(({ path }) => path), changed: changed.flat() };
  }

  /** The untracked folders and files that match these patterns, in submodules too. */
  async ignoredFolders(patterns: string[]): Promise<string[]> {
    const excludes = patterns.flatMap((pattern) => ['-x', pattern]);
    const entries = await this.git.fields(['ls-files', '-z', '--others', '--ignored', '--directory', ...excludes]);
    const paths = entries.map((path) => path.replace(/\/$/, ''));
    for (const nested of this.#nested) {
      const within = await nested.ignoredFolders(patterns);
      paths.push(...within.map((path) => relative(this.workspace, join(nested.workspace, path))));
    }
    // git also names a folder that holds nothing but these.
    return paths.filter((path) => !paths.some((other) => other.startsWith(`${path}/`)));
  }

  /** A session's commit is asked about twice: before it starts, and when its tree is saved. */
  #submodulesOf(commit: string): Promise<Submodule[]> {
    if (this.#submodules?.commit !== commit) this.#submodules = { commit, list: this.repository.submodules(commit) };
    return this.#submodules.list;
  }

  async #convert(commit: string, checksFolder?: string): Promise<void> {
    const [index, lent] = [this.#own('index'), this.#own(LENT_INDEX)];
    const paths = await convertInPlace(this.repository, commit, { workspace: this.workspace, index, checksFolder });
    writeFileSync(this.#own(CONVERTED_FILE), JSON.stringify(paths.map((path) => [path, this.#stampOf(path)])));
    copyIndex(index, lent);
    // A job's git has no filters, and would take these files for changed.
    if (paths.length > 0)
      await this.git
        .with({ GIT_INDEX_FILE: lent })
        .text(['update-index', '--assume-unchanged', '-z', '--stdin'], listOf(paths));
  }

  #checkoutOf({ path, copy }: Submodule): Checkout {
    const name = hash('sha1', `${path} ${copy!.root}`);
    const places = { workspace: join(this.workspace, path), gitFolder: this.#own(`modules/${name}`) };
    return new Checkout({ ...this.#options, ...places, repository: copy! });
  }

  #stampOf(path: string): string {
    const file = join(this.workspace, path);
    const stats = realPathOf(`${dirname(file)}/`) ? lstatSync(file, { throwIfNoEntry: false }) : undefined;
    return `${stats?.ino} ${stats?.ctimeMs}`;
  }

  #own(path: string): string {
    return join(this.#options.gitFolder, path);
  }

  #writeGitFolder(folder: string, extra: Record<string, string>): void {
    const { objectFormat } = this.repository;
    const format =
      objectFormat === 'sha1' ? '' : `repositoryformatversion = 1\n[extensions]\nobjectformat = ${objectFormat}\n`;
    const files = {
      HEAD: 'ref: refs/heads/main\n',
      config: `[core]\n${format}[user]\nname = Agent\nemail = agent@localhost\n`,
      // This git reads and writes byte for byte. Only the person's own converts a file.
      'info/attributes': '* -text -ident -filter -working-tree-encoding\n',
      ...extra,
    };
    mkdirSync(join(folder, 'refs'), { recursive: true });
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
  }
}

/** git trusts an entry only if it is older than the index, so a copy must not look newer than the original. */
function copyIndex(from: string, to: string): void {
  copyFileSync(from, to);
  const { atime, mtime } = statSync(from);
  utimesSync(to, atime, mtime);
}

/** A pattern of git's that matches this one path. */
export function literalPattern(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, '\\$&')}`;
}
