import { readFileSync } from 'node:fs';
import { extname } from 'node:path';
import type { Check, CheckResult } from '../../protocol/job.ts';
import { projectCheck } from '../../protocol/layout.ts';
import type { Assignment } from '../../protocol/messages.ts';
import { tail } from '../../system/text.ts';
import type { App } from '../app.ts';
import { AppFailed, verdictOf, type CheckRun, type CheckAttempt } from './kind.ts';
import { CHECK_KINDS, kindOf } from './kinds.ts';
import { whenMostlyWaiting, widthFor } from './width.ts';

const MOST_EVIDENCE = 6;
const LARGEST_EVIDENCE = 20_000_000;

type Judged = CheckAttempt & Pick<CheckResult, 'status' | 'output'>;

export interface ReplayOptions {
  failFast: boolean;
  width?: number;
  /** Gives the app a fresh start and empty data. */
  restart: () => Promise<void>;
}

/** Runs checks against one app, and gives each failure its chance alone before it counts. */
export class Replay {
  readonly #assignment: Assignment;
  readonly #app: App;
  readonly #options: ReplayOptions;
  readonly #results = new Map<string, CheckResult>();
  readonly #handBack = new AbortController();
  readonly #signal: AbortSignal;
  #failed = false;
  #evidenceSent = 0;

  constructor(assignment: Assignment, app: App, options: ReplayOptions) {
    this.#assignment = assignment;
    this.#app = app;
    this.#options = options;
    this.#signal = AbortSignal.any([assignment.signal, this.#handBack.signal]);
  }

  async run(checks: Check[]): Promise<CheckResult[]> {
    const project = checks.filter((check) => check.file === projectCheck(this.#assignment.job.checksFolder));
    const first = checks.filter((check) => check.first);
    const others = checks.filter((check) => !check.first && !project.includes(check));

    await this.#together(first, { screenshot: true });
    const once = first.filter((check) => check.twice && this.#isPlainPass(check));
    const halfProven = once.map((check) => this.#results.get(check.file)!);
    // One pass is not yet a result, in case the job ends before the second.
    for (const check of once) this.#results.delete(check.file);
    await this.#together(project);

    const stopWatching = this.#options.width
      ? undefined
      : whenMostlyWaiting(
          checks.length,
          () => this.#results.size,
          () => this.#handBack.abort(),
        );
    try {
      await this.#together([...once, ...others.filter((check) => !check.alone)]);
      for (const check of others.filter(({ alone }) => alone)) {
        if (!this.#stopped) await this.#freshApp();
        await this.#together([check]);
      }
    } finally {
      stopWatching?.();
    }

    for (const { file, evidence } of halfProven) {
      const result = this.#results.get(file);
      if (result?.status === 'passed') result.evidence = evidence;
    }
    return [...this.#results.values()];
  }

  get #stopped(): boolean {
    return this.#signal.aborted || (this.#failed && this.#options.failFast);
  }

  #isPlainPass({ file }: Check): boolean {
    const result = this.#results.get(file);
    return result?.status === 'passed' && !result.quirk;
  }

  async #together(checks: Check[], { screenshot = false } = {}): Promise<void> {
    for (const kind of CHECK_KINDS) {
      const pending = new Map(checks.filter(({ file }) => kind.owns(file)).map((check) => [check.file, check]));
      while (pending.size > 0 && !this.#stopped) {
        const alone = this.#app.fresh && pending.size === 1;
        const failures: [Check, Judged][] = [];
        await this.#execute([...pending.keys()], { screenshot, trace: false }, (attempt) => {
          if (attempt.status === 'passed') this.#record(attempt);
          else failures.push([pending.get(attempt.file)!, attempt]);
          pending.delete(attempt.file);
        });
        const appDied = failures.length > 0 && (await this.#app.hasDied());
        for (const [check, attempt] of failures) {
          if (!this.#stopped) await this.#settle(check, attempt, alone, appDied);
        }
      }
    }
  }

  /** Decides what a failure means, by running the check again, each time alone on a fresh app. */
  async #settle(check: Check, failure: Judged, failedAlone: boolean, appDied: boolean): Promise<void> {
    // Once one failure is certain the verdict is too, and the others only need sorting.
    let retries = failure.status === 'invalid' ? 0 : Math.min(check.retries, this.#failed ? 1 : Infinity);
    // A failure that was alone already counts as one of them, unless that would leave no second chance at all.
    if (failedAlone && retries > 1) retries--;
    let passes = 0;
    let everPassed = false;
    // Tracing slows a run down, and one trace is enough.
    let traced: Judged | undefined;
    while (retries > 0) {
      await this.#freshApp();
      let attempt: Judged | undefined;
      const keep = { screenshot: Boolean(check.first), trace: !traced };
      await this.#execute([check.file], keep, (latest) => (attempt = latest));
      if (!attempt) return;
      if (attempt.status !== 'passed') {
        failure = traced ??= attempt;
        [failedAlone, passes] = [true, 0];
        retries--;
      } else if (++passes === (check.twice ? 2 : 1)) {
        // A check that found the app dead did not collide with anything.
        return this.#record(attempt, failedAlone ? 'flaky' : appDied ? undefined : 'collides');
      } else everPassed = true;
    }

    this.#failed = true;
    const appOutput = this.#app.output() && `\nThe app's output:\n${tail(this.#app.output(), 800)}`;
    if (!everPassed) return this.#record({ ...failure, output: failure.output + appOutput });
    this.#record({
      ...failure,
      status: 'invalid',
      output: `The check passes only some of the time.\n${failure.output}`,
    });
  }

  async #freshApp(): Promise<void> {
    if (!this.#app.fresh) await this.#options.restart();
    if (this.#app.state.kind === 'failed') throw new AppFailed(this.#app.state.detail);
  }

  async #execute(files: string[], keep: CheckRun['keep'], onAttempt: (attempt: Judged) => void): Promise<void> {
    this.#app.fresh = false;
    await kindOf(files[0]!).run({
      assignment: this.#assignment,
      app: this.#app,
      files,
      width: this.#options.width ?? widthFor(files.length),
      stopAtFailure: this.#options.failFast,
      keep,
      signal: this.#signal,
      onAttempt: (attempt) => onAttempt({ ...attempt, ...verdictOf(attempt) }),
    });
  }

  #record({ attachments, cases: _cases, ...attempt }: Judged, quirk?: CheckResult['quirk']): void {
    const evidence = attachments.slice(-MOST_EVIDENCE).flatMap((path) => {
      const bytes = readFileSync(path);
      if (bytes.length > LARGEST_EVIDENCE) return [];
      const name = `${this.#assignment.job.id}-${++this.#evidenceSent}${extname(path)}`;
      this.#assignment.emit({ type: 'evidence', name, base64: bytes.toString('base64') });
      return name;
    });
    this.#results.set(attempt.file, { ...attempt, evidence, quirk });
    this.#assignment.emit({ type: 'checked', file: attempt.file });
  }
}
