import { copyFileSync, existsSync, lstatSync, mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DEPENDENCY_FOLDERS } from '../project/layout.ts';
import { remove } from '../system/files.ts';
import { writeCommit } from './commit.ts';
import { Git, NO_USER_CONFIG } from './git.ts';
import type { Repository } from './repository.ts';

/** What never belongs in a commit, even when the project's .gitignore forgets it. */
const DEBRIS = [
  ...DEPENDENCY_FOLDERS,
  '__pycache__',
  '.pytest_cache',
  '.playwright-mcp',
  '.DS_Store',
  'nohup.out',
  '*.pid',
];

interface CheckoutOptions {
  repository: Repository;
  workspace: string;
  gitFolder: string;
  /** Files that are handed to jobs, and must never land. */
  copied: string[];
  env: NodeJS.ProcessEnv;
  /** The workspace's lock. git holds it too, so that a call which outlives Pawl cannot write under the next run. */
  lock: number;
}

/**
 * A workspace's files, read and written from outside the sandbox. It has a git folder and an index of its own that no
 * job can reach, because git obeys the configuration of any repository that it runs in.
 */
export class Checkout {
  readonly #repository: Repository;
  readonly #workspace: string;
  readonly #gitFolder: string;
  readonly #ignored: string[];
  readonly #git: Git;

  constructor({ repository, workspace, gitFolder, copied, env, lock }: CheckoutOptions) {
    this.#repository = repository;
    this.#workspace = workspace;
    this.#gitFolder = gitFolder;
    this.#ignored = [...DEBRIS, ...copied.map(literalPattern)];
    const places = { GIT_DIR: gitFolder, GIT_WORK_TREE: workspace, GIT_OBJECT_DIRECTORY: repository.objectsFolder };
    this.#git = new Git(workspace, { PATH: env.PATH }, { ...NO_USER_CONFIG, ...places }, lock);
    mkdirSync(workspace, { recursive: true });
    this.#writeGitFolder(gitFolder, {});
    rmSync(join(gitFolder, 'index.lock'), { force: true });
  }

  /**
   * Makes the files match `commit`, writing only those that differ. Ignored files stay, unless `only` lists the names
   * and paths of those that may.
   */
  async reset(commit: string, only?: { names: string[]; paths: string[] }): Promise<void> {
    const clone = join(this.#workspace, '.git');
    remove(clone);
    await this.#git.text(['read-tree', '--reset', '-u', commit]);
    const kept = only
      ? ['-x', ...[...only.names, ...only.paths.map(literalPattern)].flatMap((one) => ['-e', one])]
      : [];
    await this.#git.text(['clean', '-ffdq', ...kept]);

    this.lend(clone, commit);
  }

  /** Makes an ordinary git folder for a job to use as it likes. It borrows objects, and Pawl never reads it. */
  lend(folder: string, commit: string): void {
    this.#writeGitFolder(folder, {
      'refs/heads/main': `${commit}\n`,
      'objects/info/alternates': `${this.#repository.objectsFolder}\n`,
    });
    copyIndex(join(this.#gitFolder, 'index'), join(folder, 'index'));
    const shallow = join(this.#repository.commonFolder, 'shallow');
    if (existsSync(shallow)) copyFileSync(shallow, join(folder, 'shallow'));
  }

  /** Commits the files as they are now, as a child of `parent`. No .gitignore can hide the paths in `always`. */
  async save(parent: string, ref: string, message: string, always: string[]): Promise<void> {
    const paths = await this.#changedPaths(
      always.map(literalPattern).flatMap((path) => ['-x', `!${path}`, '-x', `!${path}/*`]),
    );
    if (paths.length > 0) {
      const input = Buffer.from(paths.join('\0'), 'latin1');
      await this.#git.text(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input });
    }
    const tree = await this.#git.text(['write-tree']);
    await writeCommit(this.#repository, { message, parents: [parent], tree, ref });
  }

  /** The installed dependencies, as paths from the workspace's root. */
  async dependencyFolders(): Promise<string[]> {
    const patterns = DEPENDENCY_FOLDERS.flatMap((name) => ['-x', name]);
    const paths = await this.#git.fields(['ls-files', '-z', '--others', '--ignored', '--directory', ...patterns]);
    return paths.map((path) => path.replace(/\/$/, ''));
  }

  /** Paths as latin1, which keeps every byte of a name. Removals come first, as a folder may replace a file. */
  async #changedPaths(patterns: string[]): Promise<string[]> {
    const listing = await this.#git.bytes([
      'ls-files',
      '-z',
      '-t',
      '--others',
      '--modified',
      '--deleted',
      '--exclude-standard',
      ...patterns,
    ]);
    const entries = listing.toString('latin1').split('\0').slice(0, -1);
    const onDisk = (path: string): Buffer =>
      Buffer.concat([Buffer.from(`${this.#workspace}/`), Buffer.from(path, 'latin1')]);

    // Project generators leave repositories behind. git would record a bare pointer to one, and lose its files.
    const nested = entries.filter((entry) => entry.endsWith('/'));
    for (const entry of nested) rmSync(onDisk(`${entry.slice(2)}.git`), { recursive: true });
    if (nested.length > 0) return this.#changedPaths(patterns);

    const removed = entries
      .filter((entry) => entry[0] !== '?' && !isFile(onDisk(entry.slice(2))))
      .map((entry) => entry.slice(2));
    if (removed.length > 0) {
      await this.#git.text(['update-index', '--force-remove', '-z', '--stdin'], {
        input: Buffer.from(removed.join('\0'), 'latin1'),
      });
    }
    const gone = new Set(removed);
    return [...new Set(entries.map((entry) => entry.slice(2)))].filter((path) => !gone.has(path));
  }

  #writeGitFolder(folder: string, extra: Record<string, string>): void {
    const { objectFormat } = this.#repository;
    const format =
      objectFormat === 'sha1' ? '' : `repositoryformatversion = 1\n[extensions]\nobjectformat = ${objectFormat}\n`;
    const files = {
      HEAD: 'ref: refs/heads/main\n',
      config: `[core]\n${format}[user]\nname = Agent\nemail = agent@localhost\n`,
      // Files are written and read byte for byte, so that no .gitattributes can alter a check on its way to the gate.
      'info/attributes': '* -text -ident -filter -working-tree-encoding\n',
      'info/exclude': `${this.#ignored.join('\n')}\n`,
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

function isFile(path: Buffer): boolean {
  try {
    const stats = lstatSync(path);
    return stats.isFile() || stats.isSymbolicLink();
  } catch {
    return false;
  }
}

function literalPattern(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, '\\$&')}`;
}
