import { lstatSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import promiseSpawn from '@npmcli/promise-spawn';
import { kindOfFolder } from '../protocol/file-kinds.ts';
import { DEPENDENCY_FOLDERS, isLockfile } from '../protocol/layout.ts';
import { SPARE_GIT_FOLDER, type Assignment } from '../protocol/messages.ts';
import { Git, listOf, NO_USER_CONFIG } from '../repo/git.ts';
import { changedSince, isInside, remove, toRoot } from '../system/files.ts';
import { placeFiles } from './furnish.ts';

/** A job's files, from inside the sandbox. It makes a restart fresh for an app that keeps data outside `DATA_DIR`. */
export class Workspace {
  /** In a session, this has a git folder that the agent has no reason to disturb. */
  readonly git: Git;
  readonly #assignment: Assignment;
  /** As old as the moment at which the app was last ready. */
  readonly #ready: string;

  constructor(assignment: Assignment) {
    const { job, provisions, env } = assignment;
    const { root, scratch } = provisions;
    const GIT_DIR = job.kind === 'session' ? join(scratch, SPARE_GIT_FOLDER) : join(root, '.git');
    this.git = new Git(root, env, { ...NO_USER_CONFIG, GIT_DIR, GIT_WORK_TREE: root });
    this.#assignment = assignment;
    this.#ready = join(scratch, 'ready');
  }

  noteReady(): void {
    writeFileSync(this.#ready, '');
  }

  /** Changes the files in which two commits differ, and no others. */
  async switchTree(from: string, to: string): Promise<void> {
    if (from === to) return;
    const paths = await this.git.fields(['diff-tree', '-r', '-z', '--name-only', '--ignore-submodules', from, to]);
    if (paths.length === 0) return;
    // git will not remove a file that its index does not have.
    await this.git.text(['read-tree', '--reset', '-i', from]);
    const args = [
      'restore',
      `--source=${to}`,
      '--staged',
      '--worktree',
      '--pathspec-from-file=-',
      '--pathspec-file-nul',
    ];
    await this.git.text(args, listOf(paths));
  }

  /** For a job with no agent: takes back all that the app and the checks have written, but for installs and builds. */
  async restore(): Promise<void> {
    const { provisions, env } = this.#assignment;
    const listed = await this.#list(['--modified']);
    const modified = listed.modified.filter((path) => !isLockfile(path));
    if (modified.length > 0) await this.git.try(['checkout-index', '--force', '-z', '--stdin'], listOf(modified));

    for (const entry of listed.untracked) {
      const path = join(provisions.root, entry);
      const kind = entry.endsWith('/') ? kindOfFolder(basename(entry)) : undefined;
      const stays = kind === 'cache' || (kind === 'built' && !(await changedSince(this.#ready, [path])));
      if (!stays) remove(path);
    }
    placeFiles(provisions);

    const elsewhere = [env.HOME!, provisions.temporary, ...provisions.privateFolders];
    const data = ['(', '-cnewer', this.#ready, '-o', '-name', '*.db', '-o', '-name', '*.sqlite*', ')'];
    const search = [
      ...elsewhere,
      '-mindepth',
      '1',
      '-xdev',
      ...data,
      '(',
      '-type',
      'f',
      '-o',
      '-empty',
      ')',
      '-delete',
    ];
    // What cannot be removed is a mount of the sandbox's.
    await promiseSpawn('find', search).catch(() => {});
  }

  /** Differs from one call to the next if a file that git does not ignore was edited in between. */
  async edits(): Promise<string> {
    const paths = await this.git.fields(['ls-files', '-z', '--modified', '--others', '--exclude-standard']);
    const { root } = this.#assignment.provisions;
    return paths.map((path) => lstatSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs).join();
  }

  /** From the root, the ignored files and folders that could be an app's data. */
  async ignored(): Promise<string[]> {
    const { untracked: entries } = await this.#list(['--ignored', '--exclude-standard']);
    const { job, provisions } = this.#assignment;
    const isHanded = (entry: string): boolean =>
      provisions.files.some(({ path }) => toRoot(job.folder, path).startsWith(entry));
    return entries.filter((entry) => !isHanded(entry) && !kindOfFolder(basename(entry)));
  }

  /** A folder that holds nothing tracked is one entry, which ends with a slash. One with dependencies in it is left out. */
  async #list(flags: string[]): Promise<Record<'modified' | 'untracked', string[]>> {
    const listing = ['ls-files', '-z', '--others', '--directory'];
    const entries = await this.git.fields([...listing, '-t', ...flags]);
    const tagged = (tag: string): string[] => entries.flatMap((entry) => (entry[0] === tag ? entry.slice(2) : []));
    const { folder: project, checksFolder } = this.#assignment.job;
    const untracked = tagged('?').filter((entry) => !isInside(entry, toRoot(project, checksFolder)));
    const installed = untracked.some((entry) => entry.endsWith('/'))
      ? await this.git.fields([...listing, '--ignored', ...DEPENDENCY_FOLDERS.flatMap((name) => ['-x', name])])
      : [];
    return {
      modified: tagged('C'),
      untracked: untracked.filter((entry) => !installed.some((folder) => folder.startsWith(entry))),
    };
  }
}
