/** What `pawl pr` remembers of a branch. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Repository } from '../../repo/repository.ts';
import { readIfThere } from '../../system/files.ts';
import { parseJson } from '../../system/json-lines.ts';

export interface Published {
  url?: string;
  pushed?: string;
  /** The branch's own commit that `pushed` stood for. */
  source?: string;
  /** The branch's commits up to this one have been merged, though perhaps as a squash. */
  merged?: string;
}

export function readPublished(repository: Repository, branch: string): Published {
  return parseJson<Published>(readIfThere(fileOf(repository, branch))) ?? {};
}

export function savePublished(repository: Repository, branch: string, published: Published): void {
  const file = fileOf(repository, branch);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify(published));
}

function fileOf(repository: Repository, branch: string): string {
  return join(repository.onBranch(undefined).pawlFolder, 'published', `${encodeURIComponent(branch)}.json`);
}
