import { lstat, readFile } from 'node:fs/promises';
import { basename, extname, join } from 'node:path';
import { evidenceFolder } from '../../journal/read.ts';

/** None of these can hold a script that a browser would run. */
const TYPES: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.zip': 'application/zip',
};

/** A screenshot or a trace, by its name. A path or a link is no evidence. */
export async function readEvidence(pawlFolder: string, name: string): Promise<Response | undefined> {
  const type = TYPES[extname(name)];
  if (!type || name !== basename(name)) return undefined;
  const file = join(evidenceFolder(pawlFolder), name);
  const found = await lstat(file).catch(() => undefined);
  return found?.isFile() ? new Response(await readFile(file), { headers: { 'Content-Type': type } }) : undefined;
}
