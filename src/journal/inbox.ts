/** Steering waits here, one file each, for whoever holds the journal. So the journal never has two writers. */
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Steering } from '../model/events.ts';

/** Returns the file, which is there until the journal has the message. */
export function post(folder: string, steering: Steering): string {
  const file = join(folder, 'inbox', `${Date.now().toString(36)}${randomBytes(4).toString('hex')}.json`);
  mkdirSync(join(folder, 'inbox'), { recursive: true });
  writeFileSync(`${file}.part`, JSON.stringify(steering));
  renameSync(`${file}.part`, file);
  return file;
}

/** Hands over each message, oldest first, and only then removes it. */
export function drain(folder: string, handle: (steering: Steering) => void): void {
  const inbox = join(folder, 'inbox');
  const names = existsSync(inbox) ? readdirSync(inbox).filter((name) => name.endsWith('.json')) : [];
  for (const name of names.sort()) {
    handle(JSON.parse(readFileSync(join(inbox, name), 'utf8')) as Steering);
    rmSync(join(inbox, name));
  }
}
