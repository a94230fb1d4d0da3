import { join } from 'node:path';
import type { Check } from '../../protocol/job.ts';
import type { Assignment } from '../../protocol/messages.ts';
import { readIfThere } from '../../system/files.ts';
import type { App } from '../app.ts';
import { AppFailed, heldTo, type CheckAttempt, type CheckRun } from './kind.ts';
import { kindOf } from './kinds.ts';

/** An app, and the means to run checks against it. */
export class CheckRunner {
  readonly assignment: Assignment;
  readonly app: App;
  readonly #restart: () => Promise<void>;

  /** `restart` gives the app a fresh start and empty data. */
  constructor(assignment: Assignment, app: App, restart: () => Promise<void>) {
    this.assignment = assignment;
    this.app = app;
    this.#restart = restart;
  }

  async freshApp(): Promise<void> {
    if (!this.app.fresh) await this.#restart();
    if (this.app.state.kind === 'failed') throw new AppFailed(this.app.state.detail);
  }

  /** As a tag of Playwright's, or in a comment. */
  asksAlone(file: string): boolean {
    return /(^|[\s'"`#/*])@alone\b/.test(readIfThere(join(this.assignment.provisions.workspace, file)));
  }

  /** Runs checks of one kind once. Some may go without an attempt, as when another of them cannot be loaded. */
  async run(checks: Check[], how: Pick<CheckRun, 'width' | 'stopAtFailure' | 'keep' | 'onAttempt'>): Promise<void> {
    const byFile = new Map(checks.map((check) => [check.file, check]));
    const onAttempt = (attempt: CheckAttempt): void => how.onAttempt(heldTo(byFile.get(attempt.file)!, attempt));
    const { assignment, app } = this;
    app.fresh = false;
    await kindOf(checks[0]!.file).run({
      ...how,
      assignment,
      app,
      signal: assignment.signal,
      files: [...byFile.keys()],
      onAttempt,
    });
  }
}
