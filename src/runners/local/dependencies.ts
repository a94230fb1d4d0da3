import { hash } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { MANIFESTS } from '../../protocol/file-kinds.ts';
import type { ChecksJob } from '../../protocol/job.ts';
import { INIT_FILE, isLockfile } from '../../protocol/layout.ts';
import type { Checkout } from '../../repo/checkout.ts';
import { changedSince, readIfThere, remove } from '../../system/files.ts';
import { parseLine } from '../../system/json-lines.ts';
import { wordsOf } from '../../system/text.ts';

/** Build output that tools keep among the dependencies. */
const BUILD_CACHES = ['.cache', '.vite', '.vite-temp', '.tmp'];
const INSTALL_SETTINGS =
  /^(requirements.*\.txt|Pipfile|setup\.(py|cfg)|\.npmrc|\.yarnrc.*|pnpm-workspace\.yaml|.+\.(patch|prisma))$/;
const CODE = /\.([cm]?[jt]sx?|py|rb|php|go|rs|html|css)$/;

/** The last job in a workspace. */
interface LastJob extends Pick<ChecksJob, 'commit' | 'works'> {
  manifests: string;
}

/**
 * Installed dependencies are all that a gate's workspace keeps between jobs. They go when the manifests change, since
 * an install on top of another keeps what a new clone would lack. They also go if they changed under a commit that did
 * not land, so that nothing a rejected candidate installed or built can help a later one.
 */
export class Dependencies {
  readonly #checkout: Checkout;
  readonly #lastJob: string;
  /** As old as the last moment at which nothing but landed code had touched the dependencies. */
  readonly #trusted: string;
  /** As old as the end of the job that installed them from nothing. */
  readonly #installed: string;

  constructor(checkout: Checkout, folder: string) {
    this.#checkout = checkout;
    this.#lastJob = join(folder, 'last-job.json');
    this.#trusted = join(folder, 'trusted');
    this.#installed = join(folder, 'installed');
  }

  async beforeJob(job: ChecksJob): Promise<void> {
    const last = parseLine<LastJob>(readIfThere(this.#lastJob));
    const [folders, manifests] = await Promise.all([this.#checkout.dependencyFolders(), this.#manifests(job.folder)]);
    for (const path of folders) BUILD_CACHES.forEach((cache) => remove(join(path, cache)));

    const isSameWork = last?.commit === job.commit || (last?.works?.every((one) => job.works?.includes(one)) ?? false);
    const isUsable = async (): Promise<boolean> => {
      if (last?.manifests !== manifests || (job.pristine && (await changedSince(this.#installed, folders))))
        return false;
      if (isSameWork || (await this.#checkout.repository.isAncestor(last.commit, job.branch))) return true;
      return !(await changedSince(this.#trusted, folders));
    };
    const stay = folders.length > 0 && (await isUsable());
    if (!stay) [...folders, this.#installed].forEach(remove);
    if (!stay || !isSameWork) writeFileSync(this.#trusted, '');
    writeFileSync(this.#lastJob, JSON.stringify({ commit: job.commit, works: job.works, manifests } satisfies LastJob));
  }

  afterJob(): void {
    if (!existsSync(this.#installed)) writeFileSync(this.#installed, '');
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
