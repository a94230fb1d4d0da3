import { basename, join } from 'node:path';
import type { ChecksJob } from '../../protocol/job.ts';
import { DEPENDENCY_FOLDERS } from '../../protocol/layout.ts';
import type { Checkout } from '../../repo/checkout.ts';
import { remove } from '../../system/files.ts';
import { FolderCopy, workspaceOf } from './folder-copy.ts';

/** What compilers keep on the way, as patterns for git. What they put out is not here, so each gate has to build that. */
export const BUILD_CACHES = [
  ...['debug', 'release'].flatMap((profile) =>
    ['deps', 'build', 'incremental', '.fingerprint'].map((name) => `target/${profile}/${name}/`),
  ),
  ...['cache/webpack', 'cache/swc', 'cache/turbopack', 'dev/cache/turbopack', 'dev/cache/webpack'].map(
    (name) => `.next/${name}/`,
  ),
  // Next.js uses its caches only together with the key in this file.
  '.next/cache/.rscinfo',
  '.angular/cache/',
  '.parcel-cache/',
  '.gradle/',
].map((path) => `**/${path}`);

/**
 * A gate builds from the caches of the last build that landed. They stay in one workspace, because compilers go by the
 * times of its files.
 */
export class BuildCaches {
  readonly #checkout: Checkout;
  readonly #slot: string;
  readonly #landed: FolderCopy<null>;

  constructor(checkout: Checkout, slot: string) {
    this.#checkout = checkout;
    this.#slot = slot;
    this.#landed = new FolderCopy(join(slot, 'landed-caches'));
  }

  /** `last` says whose the caches are that the last job left. */
  async beforeJob({ pristine }: ChecksJob, last: 'landed' | 'same-work' | 'rejected'): Promise<void> {
    // Naming the dependencies keeps git from searching them.
    const found = await this.#checkout.ignoredFolders([...BUILD_CACHES, ...DEPENDENCY_FOLDERS]);
    const paths = found.filter((path) => !DEPENDENCY_FOLDERS.includes(basename(path)));
    if (last === 'landed' && paths.length > 0) await this.#landed.save(this.#slot, paths, null);
    if (last !== 'rejected' && !pristine) return;
    for (const path of paths) remove(join(workspaceOf(this.#slot), path));
    const { label } = this.#landed;
    if (label && !pristine) await this.#landed.restore(this.#slot, label);
  }
}
