/** Causes of a job's failure that are not in its code. */
import { statfsSync } from 'node:fs';
import type { Unable } from '../../protocol/job.ts';
import type { Network } from '../../sandbox/network.ts';
import { cannotStart } from '../../sandbox/requirements.ts';

const LEAST_FREE_BYTES = 16_000_000;

export function fullDisk(folder: string): Unable | undefined {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize < LEAST_FREE_BYTES
    ? { kind: 'unable', detail: `The disk that holds ${folder} is full.`, lasting: true }
    : undefined;
}

/** For a job that began at `since`, and failed with `output`. */
export async function registryOutage(network: Network, since: number, output: string): Promise<Unable | undefined> {
  for (const registry of network.registriesUsed(since, output)) {
    if (await network.isDown(registry))
      return { kind: 'unable', detail: `The package registry at ${registry.host} is down.`, lasting: false };
  }
  return undefined;
}

/** For a worker that ended before it could take a job. */
export function noWorker(stderr: string): Unable {
  const detail = /^(bwrap|sandbox-exec):/m.test(stderr)
    ? cannotStart(stderr).message
    : `Pawl's worker cannot start:\n${stderr.trim()}\nIf a file is missing, install Pawl again.`;
  return { kind: 'unable', detail, lasting: true };
}
