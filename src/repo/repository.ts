import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { UserError } from '../system/errors.ts';
import { fromRoot, readIfThere, toRoot } from '../system/files.ts';
import { Git } from './git.ts';
import { readObjects } from './objects.ts';

const FALLBACK_IDENTITY = 'Pawl <pawl@localhost>';

export interface Blob {
  mode: string;
  id: string;
}

/** One path's change. A side is missing where the path does not exist. */
export interface Change {
  path: string;
  before?: Blob;
  after?: Blob;
}

export interface Submodule {
  path: string;
  commit: string;
  /** The person's own, if they have it checked out and it has that commit. */
  copy?: Repository;
}

export interface LogEntry {
  commit: string;
  merge: boolean;
  /** As `git log --oneline` shows it. */
  line: string;
  /** Pawl's own for this project, without their prefix. */
  trailers: [key: string, value: string][];
}

/** Which part of a repository a project is. */
interface Scope {
  /** The branch that Pawl builds on, if that is not whatever the person has checked out. */
  branch?: string;
  /** The project's folder in a monorepo. It is empty for the root. */
  folder: string;
  /** Where the journal, transcripts and evidence are, if not where the other two imply. */
  pawlFolder?: string;
}

/**
 * The person's repository, and the questions that Pawl asks of it. Nothing here touches the branch or their files.
 * Paths are as git shows them in the project's folder, so those of a monorepo's other files begin with `../`.
 */
export class Repository {
  readonly git: Git;
  readonly root: string;
  readonly gitFolder: string;
  /** What linked worktrees share: objects and refs. */
  readonly commonFolder: string;
  readonly objectFormat: string;
  readonly branch?: string;
  readonly folder: string;
  readonly pawlFolder: string;
  /** The same repository, with paths from its root. */
  readonly whole: Repository;
  readonly #env: NodeJS.ProcessEnv;
  #identity?: Promise<string>;
  #config?: Promise<Map<string, string>>;

  private constructor(
    env: NodeJS.ProcessEnv,
    [root, gitFolder, commonFolder, objectFormat]: string[],
    { branch, folder, pawlFolder }: Scope = { folder: '' },
  ) {
    const own = Object.entries({ folders: folder, branches: branch }).filter(([, name]) => name);
    this.branch = branch;
    this.folder = folder;
    this.pawlFolder =
      pawlFolder ?? join(gitFolder!, 'pawl', ...own.flatMap(([kind, name]) => [kind, encodeURIComponent(name!)]));
    this.#env = env;
    this.git = new Git(root!, env);
    this.root = root!;
    this.gitFolder = gitFolder!;
    this.commonFolder = commonFolder!;
    this.objectFormat = objectFormat!;
    this.whole = folder ? this.#with({ branch, folder: '', pawlFolder: this.pawlFolder }) : this;
  }

  /** The repository that holds `directory`, whose root may be further up. */
  static async around(directory: string, env: NodeJS.ProcessEnv): Promise<Repository | undefined> {
    if (!existsSync(directory)) return undefined;
    const facts = ['--show-toplevel', '--git-dir', '--git-common-dir', '--show-object-format'];
    const { status, stdout, stderr } = await new Git(directory, env).try([
      'rev-parse',
      '--path-format=absolute',
      ...facts,
    ]);
    if (status === 0) return new Repository(env, stdout.toString().split('\n'));
    if (stderr.includes('not a git repository')) return undefined;
    throw new UserError(`git cannot open ${directory}:\n${stderr.trim()}`);
  }

  /** The repository whose root is `directory`. */
  static async at(directory: string, env: NodeJS.ProcessEnv): Promise<Repository | undefined> {
    const repository = await Repository.around(directory, env);
    return repository && repository.root === realpathSync(directory) ? repository : undefined;
  }

  /** That of a project in `directory`: its root, or a folder in which it has committed files. */
  static async of(directory: string, env: NodeJS.ProcessEnv): Promise<Repository | undefined> {
    const repository = await Repository.around(directory, env);
    const folder = repository && relative(repository.root, realpathSync(directory));
    if (!folder) return repository;
    const [tree] = await readObjects(repository.git, [`HEAD:${folder}`]);
    return tree?.type === 'tree' ? repository.#with({ folder }) : undefined;
  }

  static async create(directory: string, env: NodeJS.ProcessEnv): Promise<Repository> {
    mkdirSync(directory, { recursive: true });
    const git = new Git(directory, env);
    const preferred = (await git.try(['config', 'init.defaultBranch'])).stdout.toString().trim();
    await git.text(['init', '--quiet', `--initial-branch=${preferred || 'main'}`]);
    return (await Repository.at(directory, env))!;
  }

  onBranch(branch: string | undefined): Repository {
    return this.#with({ branch, folder: this.folder });
  }

  toRoot(path: string): string {
    return toRoot(this.folder, path);
  }

  fromRoot(path: string): string {
    return fromRoot(this.folder, path);
  }

  /** The commit to build on. A branch that is still to be made starts at `HEAD`. */
  async tip(): Promise<string | undefined> {
    return (this.branch && (await this.resolve(`refs/heads/${this.branch}`))) || this.resolve('HEAD');
  }

  /** Nothing on a detached `HEAD`. */
  async checkedOut(): Promise<string | undefined> {
    const { stdout } = await this.git.try(['symbolic-ref', '--quiet', 'HEAD']);
    return /^refs\/heads\/(.+)/.exec(String(stdout))?.[1];
  }

  get objectsFolder(): string {
    return join(this.commonFolder, 'objects');
  }

  /** This repository's objects, those that it borrows from the one it was cloned from, and those of its submodules. */
  async objectStores(): Promise<string[]> {
    const borrowed = readIfThere(join(this.objectsFolder, 'info/alternates')).split('\n').filter(Boolean);
    const nested = existsSync(join(this.root, '.gitmodules')) ? await this.submodules('HEAD') : [];
    const theirs = await Promise.all(nested.map(async ({ copy }) => (await copy?.objectStores()) ?? []));
    return [this.objectsFolder, ...borrowed.map((path) => resolve(this.objectsFolder, path)), ...theirs.flat()];
  }

  async submodules(commit: string): Promise<Submodule[]> {
    const { stdout } = await this.git.try(['ls-tree', '-r', '-d', '-z', commit]);
    const pointers = stdout.toString().matchAll(/(?<=^|\0)160000 commit (\w+)\t([^\0]+)/g);
    return Promise.all(
      Array.from(pointers, async ([, id, path]) => {
        const copy = await Repository.at(join(this.root, path!), this.#env).catch(() => undefined);
        return { path: path!, commit: id!, copy: (await copy?.resolve(id!)) ? copy : undefined };
      }),
    );
  }

  /** The person's git settings, as they were when Pawl first asked. */
  config(): Promise<Map<string, string>> {
    return (this.#config ??= this.git.fields(['config', '--list', '-z']).then((entries) => {
      // A name with no value means true.
      return new Map(entries.map((entry) => [entry.split('\n', 1)[0]!, /\n([^]*)/.exec(entry)?.[1] ?? 'true']));
    }));
  }

  /** The rules that the person keeps outside the tree: for all their repositories, and then for this one. */
  async personalRules(kind: 'ignore' | 'attributes'): Promise<string> {
    const { HOME = '', XDG_CONFIG_HOME } = this.#env;
    const [setting, own] = kind === 'ignore' ? ['core.excludesfile', 'exclude'] : ['core.attributesfile', kind];
    const shared = (await this.config()).get(setting)?.replace(/^~(?=\/)/, () => HOME);
    return [
      resolve(this.root, shared ?? join(XDG_CONFIG_HOME || join(HOME, '.config'), 'git', kind)),
      join(this.commonFolder, 'info', own),
    ]
      .map(readIfThere)
      .join('\n');
  }

  /** `Name <email>` for Pawl's commits: the person's, if git knows them. */
  identity(): Promise<string> {
    return (this.#identity ??= this.git
      .try(['-c', 'user.useConfigOnly=true', 'var', 'GIT_COMMITTER_IDENT'])
      .then(({ stdout }) => /^.*>/.exec(stdout.toString())?.[0] ?? FALLBACK_IDENTITY));
  }

  /** Only for the holder of the journal, after a run was killed: nobody else writes Pawl's refs. */
  removeStaleRefLocks(): void {
    const folder = join(this.commonFolder, 'refs/pawl');
    const paths = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
    for (const path of paths) if (path.endsWith('.lock')) rmSync(join(folder, path), { force: true });
  }

  async resolve(revision: string): Promise<string | undefined> {
    const [commit] = await readObjects(this.git, [`${revision}^{commit}`]);
    return commit?.id;
  }

  async messageOf(commit: string): Promise<string> {
    const [object] = await readObjects(this.git, [commit]);
    return /\n\n([^]*)/.exec(object!.contents.toString())?.[1] ?? '';
  }

  async treeOf(commit: string): Promise<string> {
    const [tree] = await readObjects(this.git, [`${commit}^{tree}`]);
    return tree!.id;
  }

  /** Nothing if the two share no history. */
  async mergeBase(a: string, b: string): Promise<string | undefined> {
    return String((await this.git.try(['merge-base', a, b])).stdout).trim() || undefined;
  }

  async isAncestor(commit: string, of: string): Promise<boolean> {
    return commit === of || (await this.git.try(['merge-base', '--is-ancestor', commit, of])).status === 0;
  }

  /** The contents of each `COMMIT:PATH` or blob id, or nothing where there is no such file. */
  async read(names: string[]): Promise<(Buffer | undefined)[]> {
    const rooted = names.map((name) => name.replace(/(?<=:)[^]+/, (path) => this.toRoot(path)));
    return (await readObjects(this.git, rooted)).map((object) =>
      object?.type === 'blob' ? object.contents : undefined,
    );
  }

  /** Every file at or under these paths. */
  async files(commit: string, paths: string[]): Promise<Map<string, Blob>> {
    const entries = await this.git.fields(['ls-tree', '-r', '-z', commit, ...this.#pathspec(paths)]);
    return new Map(
      entries.map((entry) => {
        const tab = entry.indexOf('\t');
        const [mode, , id] = entry.slice(0, tab).split(' ');
        return [this.fromRoot(entry.slice(tab + 1)), { mode: mode!, id: id! }];
      }),
    );
  }

  async changes(from: string, to: string): Promise<Change[]> {
    const fields = from === to ? [] : await this.git.fields(['diff-tree', '-r', '-z', '--no-renames', from, to]);
    const blob = (mode = '', id = ''): Blob | undefined => (Number(mode) ? { mode, id } : undefined);
    return Array.from({ length: fields.length / 2 }, (_, index) => {
      const [oldMode, newMode, oldId, newId] = fields[2 * index]!.slice(1).split(' ');
      return { path: this.fromRoot(fields[2 * index + 1]!), before: blob(oldMode, oldId), after: blob(newMode, newId) };
    });
  }

  /** The text files that hold any of these words. */
  async filesWith(commit: string, words: string[]): Promise<string[]> {
    if (words.length === 0) return [];
    const { stdout } = await this.git.try([
      'grep',
      '-z',
      '-l',
      '-I',
      '-F',
      ...words.flatMap((word) => ['-e', word]),
      commit,
    ]);
    return String(stdout)
      .split('\0')
      .slice(0, -1)
      .map((entry) => this.fromRoot(entry.slice(commit.length + 1)));
  }

  /** The history of `commit` that `since` lacks, oldest first. */
  async log(commit: string, since?: string): Promise<LogEntry[]> {
    const format = '--format=%H%n%P%n%h %s%n%(trailers:only,unfold)';
    const range = since ? `${since}..${commit}` : commit;
    const entries = await this.git.fields([
      'log',
      '-z',
      '--topo-order',
      '--reverse',
      '--no-show-signature',
      format,
      range,
    ]);
    return entries.map((entry) => {
      const [id, parents, line] = entry.split('\n', 3);
      const trailers = Array.from(entry.matchAll(/^Pawl-(\w+): (.*)$/gm), ([, key, value]): [string, string] => [
        key!,
        value!,
      ]);
      const isOwn = (trailers.find(([key]) => key === 'Folder')?.[1] ?? '') === this.folder;
      return { commit: id!, merge: parents!.includes(' '), line: line!, trailers: isOwn ? trailers : [] };
    });
  }

  /** The commit before the one that last brought `path` into the history of `commit`. */
  async beforeAdding(path: string, commit: string): Promise<string | undefined> {
    const args = ['log', '-1', '--no-show-signature', '--no-renames', '--diff-filter=A', '--format=%P', commit];
    return (await this.git.text([...args, ...this.#pathspec([path])])).split(' ')[0] || undefined;
  }

  async lastChangedByPawl(path: string, commit = 'HEAD'): Promise<boolean> {
    const { stdout } = await this.git.try([
      'log',
      '-1',
      '--format=%(trailers:key=Pawl-Task)',
      commit,
      ...this.#pathspec([path]),
    ]);
    return stdout.includes('Pawl-Task');
  }

  /** Which of these paths differ from `HEAD` in the index or on disk, or hold untracked files. */
  async uncommitted(paths: string[]): Promise<string[]> {
    const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', ...this.#pathspec(paths)];
    return (await this.git.fields(args)).map((entry) => this.fromRoot(entry.slice(3)));
  }

  #pathspec(paths: string[]): string[] {
    return ['--', ...paths.map((path) => this.toRoot(path))];
  }

  #with(scope: Scope): Repository {
    return new Repository(this.#env, [this.root, this.gitFolder, this.commonFolder, this.objectFormat], scope);
  }
}
