import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readIfThere } from '../../../system/files.ts';
import { parseJson } from '../../../system/json-lines.ts';

/** A session whose tree has not come home. */
export interface PendingSession {
  run: string;
  delivery: string;
  /** Where the tree belongs in the project's repository. */
  ref: string;
  execution?: string;
}

interface Contents {
  /** Those of this project's runs that may have refs on the remote. */
  runs: string[];
  sessions: PendingSession[];
}

/** What the next run must fetch and clean up if this one is killed. It is on disk, since Redis may forget. */
export class PendingSessions {
  readonly #file: string;
  #contents: Contents;

  constructor(folder: string) {
    this.#file = join(folder, 'queue.json');
    const stored = parseJson<Contents>(readIfThere(this.#file));
    this.#contents = stored ?? { runs: [], sessions: [] };
  }

  get runs(): string[] {
    return this.#contents.runs;
  }

  sessionsOf(run: string): PendingSession[] {
    return this.#contents.sessions.filter((session) => session.run === run);
  }

  addRun(run: string): void {
    this.#store({ runs: [...this.runs, run] });
  }

  dropRun(run: string): void {
    this.#store({
      runs: this.runs.filter((other) => other !== run),
      sessions: this.#contents.sessions.filter((session) => session.run !== run),
    });
  }

  putSession(session: PendingSession): void {
    this.#store({ sessions: [...this.#sessionsBut(session.delivery), session] });
  }

  dropSession(delivery: string): void {
    this.#store({ sessions: this.#sessionsBut(delivery) });
  }

  #sessionsBut(delivery: string): PendingSession[] {
    return this.#contents.sessions.filter((session) => session.delivery !== delivery);
  }

  #store(change: Partial<Contents>): void {
    this.#contents = { ...this.#contents, ...change };
    if (this.runs.length === 0) return rmSync(this.#file, { force: true });
    writeFileSync(`${this.#file}.new`, JSON.stringify(this.#contents));
    renameSync(`${this.#file}.new`, this.#file);
  }
}
