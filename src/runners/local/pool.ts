import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { lockWithin, tryLock } from '../../system/lock.ts';
import { Slot, UNSAVED_FILE, type Shared, type SlotKind } from './slot.ts';

/** A project's slots on this machine. There are as many as have ever been in use at once. */
export class Pool {
  readonly #folder: string;
  readonly #shared: Shared;
  readonly #slots = new Map<string, Slot>();
  readonly #idle: Record<SlotKind, Slot[]> = { session: [], gate: [], proof: [], blank: [] };

  constructor(folder: string, shared: Shared) {
    this.#folder = folder;
    this.#shared = shared;
  }

  /** The slot that was used last, since its dependencies are the likeliest to be installed already. */
  lease(kind: SlotKind): Slot {
    const idle = this.#idle[kind];
    for (let index = 0; ; index++) {
      const free = idle.findLastIndex((slot) => !slot.isLent);
      if (free >= 0) return idle.splice(free, 1)[0]!;
      const slot = this.#claim(kind, `${kind}-${index}`);
      if (slot) idle.push(slot);
    }
  }

  release(slot: Slot): void {
    this.#idle[slot.kind].push(slot);
  }

  /** Saves the sessions that a killed run left in its workspaces. */
  async salvage(): Promise<void> {
    for (const name of readdirSync(this.#folder).filter((entry) => entry.startsWith('session-'))) {
      if (!existsSync(join(this.#folder, name, UNSAVED_FILE))) continue;
      // A call to git may have outlived the killed run, and still hold the workspace.
      (await lockWithin(join(this.#folder, name, 'lock'), 2000))?.release();
      const slot = this.#claim('session', name);
      if (!slot) continue;
      await slot.recover();
      this.#idle.session.unshift(slot);
    }
  }

  close(): void {
    for (const slot of this.#slots.values()) slot.close();
  }

  /** Nothing if it is taken, here or by another process such as `pawl verify`. */
  #claim(kind: SlotKind, name: string): Slot | undefined {
    if (this.#slots.has(name)) return undefined;
    const folder = join(this.#folder, name);
    mkdirSync(folder, { recursive: true });
    const lock = tryLock(join(folder, 'lock'));
    if (lock) this.#slots.set(name, new Slot(kind, folder, lock, this.#shared));
    return this.#slots.get(name);
  }
}
