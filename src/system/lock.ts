import { spawnSync } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, UserError } from './errors.ts';

const BSD_EXCLUSIVE_LOCK = 0x20;

/** Held by the operating system, so it lasts while the holder sleeps and ends the moment it dies. */
export interface Lock {
  /** A child that inherits this keeps the lock held until it is done. */
  fd: number;
  release(): void;
}

export function tryLock(path: string): Lock | undefined {
  const fd = process.platform === 'linux' ? openWithFlock(path) : openLocked(path);
  return fd === undefined ? undefined : { fd, release: () => closeSync(fd) };
}

/** Waits out a brief holder, such as `pawl status` looking for a run. */
export async function lockWithin(path: string, ms: number): Promise<Lock | undefined> {
  for (const deadline = Date.now() + ms; ; await sleep(50)) {
    const lock = tryLock(path);
    if (lock || Date.now() > deadline) return lock;
  }
}

/** Node has no flock call. The lock belongs to the open file, so it outlives the program that takes it for us. */
function openWithFlock(path: string): number | undefined {
  const fd = openSync(path, 'a');
  const { status, error } = spawnSync('flock', ['--nonblock', '3'], { stdio: ['ignore', 'ignore', 'ignore', fd] });
  if (status === 0) return fd;
  closeSync(fd);
  if (error) throw new UserError('Pawl needs the flock program.', 'Type: sudo apt-get install util-linux');
  return undefined;
}

function openLocked(path: string): number | undefined {
  try {
    return openSync(path, constants.O_CREAT | constants.O_RDWR | constants.O_NONBLOCK | BSD_EXCLUSIVE_LOCK);
  } catch (error) {
    if (codeOf(error) === 'EAGAIN') return undefined;
    throw error;
  }
}
