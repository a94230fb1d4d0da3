import { lstatSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Unable } from '../protocol/job.ts';
import type { Provisions } from '../protocol/messages.ts';
import { messageOf } from '../system/errors.ts';
import { remove } from '../system/files.ts';
import { forward } from '../system/sockets.ts';

/** Puts in place what the job is handed. If that fails, it is the settings' doing, and not the project's. */
export async function furnish(provisions: Provisions): Promise<Unable | undefined> {
  try {
    placeFiles(provisions);
    for (const [path, target] of provisions.links) {
      mkdirSync(dirname(path), { recursive: true });
      if (!lstatSync(path, { throwIfNoEntry: false })) symlinkSync(target, path);
    }
    await Promise.all(
      provisions.routes.map(({ port, socket }) => forward({ host: '127.0.0.1', port }, { path: socket })),
    );

    return undefined;
  } catch (error) {
    const detail = `A job cannot be given what "copy" or "services" in pawl.json names.\n${messageOf(error)}`;
    return { kind: 'unable', detail, lasting: true };
  }
}

export function placeFiles({ files, workspace }: Pick<Provisions, 'files' | 'workspace'>): void {
  for (const { path, mode, base64 } of files) {
    const file = join(workspace, path);
    mkdirSync(dirname(file), { recursive: true });
    remove(file);
    writeFileSync(file, base64, { encoding: 'base64', mode: mode | 0o600 });
  }
}
