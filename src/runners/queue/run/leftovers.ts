/** What runs leave behind on the remote: trees to bring home, and refs to remove. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Remote } from '../../../repo/remote.ts';
import { LOCK_MS, ORDERS_MS, PULSE_MS, refsOf, treeRef } from '../protocol.ts';
import { unlessAborted } from '../waiting.ts';
import type { Dispatcher } from './dispatcher.ts';
import type { PendingSessions } from './pending-sessions.ts';

const POLL_MS = 100;
const TRANSFER_MS = 120_000;
const CLEAN_UP_MS = 10_000;

export interface RunResources {
  dispatcher: Dispatcher;
  remote: Remote;
  pending: PendingSessions;
}

/** Waits for the workers of an earlier run to notice that it is dead, and fetches the trees that they save. */
export async function salvageRun({ dispatcher, remote, pending }: RunResources, run: string): Promise<void> {
  const dead = await within(ORDERS_MS + PULSE_MS, async () => !(await dispatcher.isAlive(run)));
  // A copy of the project's folder has a copy of its pending sessions, and the original's run may be going on.
  if (!dead && dispatcher.connected) return pending.dropRun(run);

  const sessions = pending.sessionsOf(run);
  if (sessions.length === 0) return;
  await Promise.all(
    sessions.map(({ delivery }) => within(2 * LOCK_MS, () => dispatcher.withdraw('session', delivery))),
  );

  const signal = AbortSignal.timeout(TRANSFER_MS);
  const refs = await remote.list(refsOf(run), signal);
  for (const { delivery, execution = '', ref } of sessions) {
    const tree = refs.find((name) => name.startsWith(treeRef(run, delivery, execution)));
    // A tree that git refuses must not stop every later run.
    if (tree) await remote.fetch([[tree, ref]], signal, { strict: true }).catch(() => {});
    pending.dropSession(delivery);
  }
}

/** Removes the refs of every run that has no tree outstanding. What cannot be removed now is left to the next run. */
export async function cleanUp({ remote, pending }: RunResources): Promise<void> {
  const signal = AbortSignal.timeout(CLEAN_UP_MS);
  for (const run of pending.runs.filter((one) => pending.sessionsOf(one).length === 0)) {
    try {
      const refs = await remote.list(refsOf(run), signal);
      await remote.push(
        refs.map((ref) => [ref]),
        signal,
      );
    } catch {
      return;
    }
    pending.dropRun(run);
  }
}

/** Whether `condition` comes true in time. */
async function within(ms: number, condition: () => Promise<boolean>): Promise<boolean> {
  for (const signal = AbortSignal.timeout(ms); !signal.aborted; await sleep(POLL_MS)) {
    if (await unlessAborted(condition(), signal).catch(() => false)) return true;
  }
  return false;
}
