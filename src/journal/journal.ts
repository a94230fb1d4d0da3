import { appendFileSync, closeSync, existsSync, fstatSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { EventBody, PawlEvent } from '../model/events.ts';
import { apply } from '../model/fold.ts';
import { newState, type State } from '../model/state.ts';
import type { TranscriptEntry } from '../protocol/job.ts';
import { lockWithin, tryLock, type Lock } from '../system/lock.ts';
import { drain } from './inbox.ts';
import { evidenceFolder, journalFile, readEvents, transcriptFile } from './read.ts';

/** The journal, open for writing. Holding it is what makes a process the project's one coordinator. */
export class Journal {
  readonly state: State = newState();
  readonly lock: Lock;
  onEvent?: (event: PawlEvent) => void;
  readonly #folder: string;
  readonly #fd: number;
  /** The last line has no end, and the next must not be glued to it. */
  #torn: boolean;

  private constructor(folder: string, lock: Lock) {
    this.#folder = folder;
    this.lock = lock;
    const length = readEvents(folder, (event) => apply(this.state, event));
    this.#fd = openSync(journalFile(folder), 'a');
    this.#torn = fstatSync(this.#fd).size > length;
    // A line that lacks only its end would count for the next reader, so it counts now.
    if (this.#torn) {
      appendFileSync(this.#fd, '\n');
      readEvents(folder, (event) => apply(this.state, event), length);
      this.#torn = false;
    }
  }

  /** Nothing if another process still holds it after `patience` milliseconds. */
  static async open(folder: string, patience: number): Promise<Journal | undefined> {
    mkdirSync(folder, { recursive: true });
    const lock = await lockWithin(lockFile(folder), patience);
    try {
      return lock && new Journal(folder, lock);
    } catch (error) {
      lock?.release();
      throw error;
    }
  }

  /** On disk first: nothing is acted on, or shown, that a crash could make Pawl forget. */
  record(body: EventBody): void {
    const event = { ...body, at: Date.now() };
    const line = JSON.stringify(event);
    const gap = this.#torn ? '\n' : '';
    this.#torn = true;
    appendFileSync(this.#fd, `${gap}${line}\n`);
    this.#torn = false;
    // The state gets a copy of its own, and exactly what a later run would read.
    apply(this.state, JSON.parse(line) as PawlEvent);
    this.onEvent?.(event);
  }

  takeSteering(): void {
    drain(this.#folder, (steering) => this.state.heard.has(steering.id) || this.record(steering));
  }

  transcribe(step: string, entry: TranscriptEntry): void {
    const file = transcriptFile(this.#folder, step);
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(file, `${JSON.stringify(entry)}\n`);
  }

  keepEvidence(name: string, base64: string): void {
    saveEvidence(evidenceFolder(this.#folder), name, base64);
  }

  close(): void {
    closeSync(this.#fd);
    this.lock.release();
  }
}

/** The name comes from a worker, which is not trusted with a path. */
export function saveEvidence(folder: string, name: string, base64: string): void {
  if (!/^[\w-]+\.(png|jpe?g|zip)$/.test(name)) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), base64, 'base64');
}

export function readState(folder: string): State {
  const state = newState();
  readEvents(folder, (event) => apply(state, event));
  return state;
}

/** Whether a run holds the journal at this moment. */
export function isLive(folder: string, state: State): boolean {
  if (!state.run.started || state.run.ended || !existsSync(lockFile(folder))) return false;
  const lock = tryLock(lockFile(folder));
  lock?.release();
  return !lock;
}

function lockFile(folder: string): string {
  return join(folder, 'lock');
}
