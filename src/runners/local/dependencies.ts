import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import promiseSpawn from '@npmcli/promise-spawn';
import type { ChecksJob } from '../../protocol/job.ts';
import type { Checkout } from '../../repo/checkout.ts';
import { readIfThere, remove } from '../../system/files.ts';

/** Build output that tools keep among the dependencies. */
const BUILD_CACHES = ['.cache', '.vite', '.vite-temp', '.tmp'];

/**
 * Installed dependencies are all that a gate's workspace keeps between jobs. This drops them too if they changed under
 * a commit that did not land, so that nothing a rejected candidate installed or built can help a later one.
 */
export async function dropUntrustedDependencies(job: ChecksJob, checkout: Checkout, folder: string): Promise<void> {
  // This file names the last commit, and its age is that of the last moment when the dependencies were trusted.
  const stamp = join(folder, 'trusted');
  const last = readIfThere(stamp);
  const installed = await checkout.dependencyFolders();
  for (const path of installed) BUILD_CACHES.forEach((cache) => remove(join(path, cache)));
  if (last === job.commit) return;

  if (installed.length > 0 && !(last && (await checkout.repository.isAncestor(last, job.branch)))) {
    if (!last || (await changedSince(stamp, installed))) installed.forEach(remove);
  }
  writeFileSync(stamp, job.commit);
}

function changedSince(stamp: string, folders: string[]): Promise<boolean> {
  const search = [...folders, '-mindepth', '1', '-cnewer', stamp, '-print', '-quit'];
  return promiseSpawn('find', search).then(
    ({ stdout }) => stdout !== '',
    () => true,
  );
}
