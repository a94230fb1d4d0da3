import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { MANIFESTS } from '../../protocol/file-kinds.ts';
import type { ChecksJob, Job } from '../../protocol/job.ts';
import { DEPENDENCY_FOLDERS, INIT_FILE, isLockfile } from '../../protocol/layout.ts';
import type { Checkout } from '../../repo/checkout.ts';
import { changedSince, readIfThere, remove } from '../../system/files.ts';
import { parseJson } from '../../system/json-lines.ts';
import { wordsOf } from '../../system/text.ts';
import { BuildCaches } from './build-caches.ts';
import { FolderCopy, touchStamps } from './folder-copy.ts';

/** Build output that tools keep among the dependencies. */
const TOOL_CACHES = ['.cache', '.vite', '.vite-temp', '.tmp'];
const INSTALL_SETTINGS =
  /^(requirements.*\.txt|Pipfile|setup\.(py|cfg)|\.npmrc|\.yarnrc.*|pnpm-workspace\.yaml|.+\.(patch|prisma))$/;
const CODE = /\.([cm]?[jt]sx?|py|rb|php|go|rs|html|css)$/;

const KEPT_INSTALLS = 2;

/** The job that made an install, or the last one in a workspace. */
type Maker = Pick<ChecksJob, 'commit' | 'works'>;

interface LastJob extends Maker {
  manifests: string;
}

/**
 * A set of manifests is installed once, from nothing, in a gate's workspace. Other workspaces get a copy of that.
 * Nothing that a session or a rejected candidate installed or built reaches a gate.
 */
export class Dependencies {
  readonly #checkout: Checkout;
  readonly #slot: string;
  readonly #caches: BuildCaches;
  readonly #lastJob: string;
  /** As old as the last moment at which nothing but landed code had touched the dependencies. */
  readonly #trusted: string;
  /** As old as the moment at which they were as an install from nothing had left them. */
  readonly #installed: string;

  constructor(checkout: Checkout, slot: string) {
    this.#checkout = checkout;
    this.#slot = slot;
    this.#caches = new BuildCaches(checkout, slot);
    this.#lastJob = join(slot, 'last-job.json');
    this.#trusted = join(slot, 'trusted');
    this.#installed = join(slot, 'installed');
  }

  /** They go when the manifests change, since an install on top of another keeps what a new clone would lack. */
  async beforeGate(job: ChecksJob): Promise<void> {
    const last = this.#last;
    const [folders, manifests] = await Promise.all([this.#folders(), this.#manifests(job.folder)]);
    for (const path of folders) TOOL_CACHES.forEach((cache) => remove(join(path, cache)));

    const isSame = last !== undefined && isSameWork(last, job);
    const hasLanded = last !== undefined && (await this.#checkout.repository.isAncestor(last.commit, job.branch));
    const isUsable = async (): Promise<boolean> => {
      if (last?.manifests !== manifests || (job.pristine && (await changedSince(this.#installed, folders))))
        return false;
      return isSame || hasLanded || !(await changedSince(this.#trusted, folders));
    };
    const stay = folders.length > 0 && (await isUsable());
    if (!stay) [...folders, this.#installed].forEach(remove);
    if (!stay && (await this.#takeCopy(manifests, job))) writeFileSync(this.#installed, '');
    if (!stay || !isSame) writeFileSync(this.#trusted, '');
    await this.#caches.beforeJob(job, hasLanded ? 'landed' : isSame ? 'same-work' : 'rejected');

    // The same work is tested as several commits, and lands as the last.
    const install = this.#install(manifests);
    const maker = install.label?.facts;
    if (maker && isSameWork(maker, job) && !(await this.#hasLanded(maker, job)))
      install.relabel({ commit: job.commit, works: job.works });
    this.#remember({ commit: job.commit, works: job.works, manifests });
  }

  async afterGate(appStarted: boolean): Promise<void> {
    if (existsSync(this.#installed)) return;
    const [{ manifests, ...maker }, paths] = [this.#last!, await this.#checkout.ignoredFolders(DEPENDENCY_FOLDERS)];
    if (paths.length > 0 && !appStarted) return;
    writeFileSync(this.#installed, '');
    if (paths.length === 0) return;
    mkdirSync(this.#installs, { recursive: true });
    await this.#install(manifests).save(this.#slot, paths, maker, { movable: true });
    const newestFirst = readdirSync(this.#installs)
      .map((name) => ({
        path: join(this.#installs, name),
        stats: statSync(join(this.#installs, name), { throwIfNoEntry: false }),
      }))
      .sort((a, b) => (b.stats?.mtimeMs ?? 0) - (a.stats?.mtimeMs ?? 0));
    for (const { path } of newestFirst.slice(KEPT_INSTALLS)) new FolderCopy(path).drop();
  }

  /** For a session, or a tree without the work. It keeps what it has if that is for the same manifests. */
  async beforeOther(job: Job): Promise<void> {
    if (!existsSync(this.#installs)) return;
    const manifests = await this.#manifests(job.folder);
    if (this.#last?.manifests !== manifests) await this.#takeCopy(manifests, job);
    this.#remember({ commit: job.commit, manifests });
  }

  /** A session installs what it adds to the manifests. */
  async afterSession({ commit, folder }: Job): Promise<void> {
    if (existsSync(this.#installs)) this.#remember({ commit, manifests: await this.#manifests(folder) });
  }

  async #takeCopy(manifests: string, job: Job): Promise<boolean> {
    const install = this.#install(manifests);
    const { label } = install;
    if (!label) return false;
    const isTrusted =
      job.kind === 'session' || isSameWork(label.facts, job) || (await this.#hasLanded(label.facts, job));
    if (!isTrusted || !(await install.restore(this.#slot, label))) return false;
    for (const path of label.paths) touchStamps(join(this.#checkout.workspace, path));
    return true;
  }

  #hasLanded({ commit }: Maker, { branch }: ChecksJob): Promise<boolean> {
    return this.#checkout.repository.isAncestor(commit, branch);
  }

  async #folders(): Promise<string[]> {
    return (await this.#checkout.ignoredFolders(DEPENDENCY_FOLDERS)).map((path) =>
      join(this.#checkout.workspace, path),
    );
  }

  get #installs(): string {
    return join(dirname(this.#slot), 'installs');
  }

  #install(manifests: string): FolderCopy<Maker> {
    return new FolderCopy(join(this.#installs, manifests));
  }

  get #last(): LastJob | undefined {
    return parseJson<LastJob>(readIfThere(this.#lastJob));
  }

  #remember(job: LastJob): void {
    writeFileSync(this.#lastJob, JSON.stringify(job));
  }

  /** A digest of what an install goes by: manifests, lockfiles, `init.sh`, and the data files that it names. */
  async #manifests(folder: string): Promise<string> {
    const named = new Set(
      wordsOf(readIfThere(join(this.#checkout.workspace, folder, INIT_FILE))).map((word) => basename(word)),
    );
    const entries = (await this.#checkout.git.fields(['ls-files', '-z', '--stage'])).filter((entry) => {
      const name = basename(entry.slice(entry.indexOf('\t') + 1));
      if (name === INIT_FILE || MANIFESTS.includes(name) || isLockfile(name) || INSTALL_SETTINGS.test(name))
        return true;
      return named.has(name) && !CODE.test(name);
    });
    return hash('sha256', [folder, ...entries].join('\0'));
  }
}

function isSameWork({ commit, works }: Maker, job: ChecksJob): boolean {
  return commit === job.commit || (works?.every((one) => job.works?.includes(one)) ?? false);
}
