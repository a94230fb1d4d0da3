/** git's lock files in the person's repository. One is there for as long as a `git commit -a` has its editor open. */
import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration } from '../system/duration.ts';
import { UserError } from '../system/errors.ts';
import { isInside } from '../system/files.ts';
import { processesNamed } from '../system/processes.ts';
import { shellWord } from '../system/text.ts';
import type { Repository } from './repository.ts';

/** A file's time stamp can lag the clock by a tick of the kernel's. */
export const CLOCK_SLACK_MS = 20;
const LONGEST_LANDING_MS = 60_000;
const POLL_MS = 200;
/** An editor's own git holds the index for a moment now and then, which is not worth a word. */
const QUIET_MS = 2000;
const PATIENCE_MS = { held: 3_600_000, abandoned: 45_000 };

/** These run for long, and lock nothing. */
const ONLY_READS = /^\S+ (-[cC] \S+ |--\S+ )*(cat-file|fsmonitor--daemon|log|show|diff|blame)\b/;

export function locksOn({ gitFolder, commonFolder }: Repository, branch: string, isCheckedOut: boolean): string[] {
  const own = (isCheckedOut ? ['index', 'HEAD', 'ORIG_HEAD', 'reftable/tables.list'] : []).map((name) =>
    join(gitFolder, name),
  );
  const shared = [`refs/heads/${branch}`, 'reftable/tables.list'].map((name) => join(commonFolder, name));
  return [...new Set([...own, ...shared])].map((path) => `${path}.lock`).filter((lock) => existsSync(lock));
}

/**
 * Removes the locks of a landing whose git was killed. A landing starts only while there is none, so a lock is its own
 * if it appeared just then, and no git is alive to hold it.
 */
export async function removeLocksOfLanding(repository: Repository, locks: string[], startedAt: number): Promise<void> {
  if (locks.length === 0) return;
  await sleep(1000);
  if (isGitAtWork(repository)) return;
  for (const lock of locks) {
    const age = (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) - startedAt;
    if (age >= -CLOCK_SLACK_MS && age < LONGEST_LANDING_MS) rmSync(lock, { force: true });
  }
}

export interface Patience {
  /** Is called once, if the wait is more than a moment. */
  tell: (text: string) => void;
  isOver: () => boolean;
}

/** Resolves when there is no lock, or when the wait is over. */
export async function untilUnlocked(
  repository: Repository,
  locks: () => string[],
  { tell, isOver }: Patience,
): Promise<void> {
  let abandonedFor = 0;
  for (let waited = 0, [lock] = locks(); lock && !isOver(); waited += POLL_MS, [lock] = locks()) {
    if (waited === QUIET_MS)
      tell(`Pawl waits for another git to let go of ${lock}, such as a commit that is open in an editor.`);
    if (waited % QUIET_MS === 0) abandonedFor = isGitAtWork(repository) ? 0 : abandonedFor + QUIET_MS;
    if (waited >= PATIENCE_MS.held || abandonedFor >= PATIENCE_MS.abandoned) {
      throw new UserError(
        `Pawl cannot land: ${lock} has been there for ${formatDuration(waited)}. The proven work is kept.`,
        `Finish what git is doing there, and run the same command again. If no git is running, first type: rm ${shellWord(lock)}`,
      );
    }
    await sleep(POLL_MS);
  }
}

function isGitAtWork({ root, commonFolder }: Repository): boolean {
  return processesNamed('git').some(
    ({ command, cwd }) => !ONLY_READS.test(command) && (isInside(cwd, root) || isInside(cwd, commonFolder)),
  );
}
