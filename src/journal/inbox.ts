/** Steering waits here, one file each, for whoever holds the journal. So the journal never has two writers. */
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Steering, SteeringBody } from '../model/events.ts';

export function post(folder: string, body: SteeringBody): Steering {
  const steering = { ...body, id: `${Date.now().toString(36)}${randomBytes(4).toString('hex')}` };
  const file = fileOf(folder, steering.id);
  mkdirSync(join(folder, 'inbox'), { recursive: true });
  writeFileSync(`${file}.part`, JSON.stringify(steering));
  renameSync(`${file}.part`, file);
  return steering;
}

export function isWaiting(folder: string, id: string): boolean {
  return existsSync(fileOf(folder, id));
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

function fileOf(folder: string, id: string): string {
  return join(folder, 'inbox', `${id}.json`);
}
