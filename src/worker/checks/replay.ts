import { readFileSync } from 'node:fs';
import { extname } from 'node:path';
import type { Check, CheckResult } from '../../protocol/job.ts';
import { projectCheck } from '../../protocol/layout.ts';
import { tail } from '../../system/text.ts';
import type { CheckAttempt, CheckRun } from './kind.ts';
import { CHECK_KINDS } from './kinds.ts';
import type { CheckRunner } from './runner.ts';
import { busyMs, widthFor } from './width.ts';

const MOST_EVIDENCE = 6;
const MOST_PICTURES = 20;
const LARGEST_EVIDENCE = 20_000_000;

export interface ReplayOptions {
  failFast: boolean;
  width?: number;
}

/** Runs checks against one app, and gives each failure its chance alone before it counts. */
export class Replay {
  readonly #runner: CheckRunner;
  readonly #options: ReplayOptions;
  readonly #results = new Map<string, CheckResult>();
  readonly #signal: AbortSignal;
  #failed = false;
  /** The app has exited, or has been in the hands of a check that runs alone. */
  #isSpoiled = false;
  #evidenceSent = 0;

  constructor(runner: CheckRunner, options: ReplayOptions) {
    this.#runner = runner;
    this.#options = options;
    this.#signal = runner.assignment.signal;
  }

  async run(given: Check[]): Promise<CheckResult[]> {
    const asking = new Set(given.map(({ file }) => file).filter((file) => this.#runner.asksAlone(file)));
    const checks = given.map((check) => (asking.has(check.file) ? { ...check, alone: true } : check));
    const project = checks.filter(({ file }) => file === projectCheck(this.#runner.assignment.job.checksFolder));
    const first = checks.filter((check) => check.first);
    const rest = checks.filter((check) => !check.first && !project.includes(check));
    const crowd = rest.filter((check) => !check.last && !check.alone);

    await this.#inTurn(first, { screenshot: true });
    const pictured = [...this.#results.values()];
    await this.#inTurn(this.#takeBack(first.filter((check) => check.twice)));
    // The project's own suite was written to have the app and its database to itself, and may well wipe them.
    const isServing = this.#runner.app.state.kind === 'serving';
    await this.#inTurn(project.map((check) => ({ ...check, alone: check.alone || isServing })));

    const again = this.#takeBack(crowd.length > 0 ? first.filter((check) => check.last && !check.alone) : []);
    if (first.length > 0 && crowd.length > 0 && !this.#stopped) await this.#runner.freshApp();
    await this.#timed(crowd);
    await this.#inTurn([...again, ...rest.filter((check) => !crowd.includes(check))]);

    for (const { file, evidence, cases } of pictured) {
      const result = this.#results.get(file);
      if (result?.status !== 'passed') continue;
      result.evidence = evidence;
      for (const one of result.cases) one.picture ??= cases.find(({ name }) => name === one.name)?.picture;
    }
    return Array.from(this.#results.values(), (result) =>
      asking.has(result.file) ? { ...result, asksAlone: true } : result,
    );
  }

  get #stopped(): boolean {
    return this.#signal.aborted || (this.#failed && this.#options.failFast);
  }

  /** Those that passed with no wobble. One pass is not yet their result, in case the job ends before the second. */
  #takeBack(checks: Check[]): Check[] {
    return checks.filter(({ file }) => {
      const result = this.#results.get(file);
      return !this.#stopped && result?.status === 'passed' && !result.quirk && this.#results.delete(file);
    });
  }

  /** Checks share a browser and an app, so the processor's time can only be shared out among them. */
  async #timed(crowd: Check[]): Promise<void> {
    if (crowd.length === 0) return;
    if (this.#isSpoiled && !this.#stopped) await this.#freshApp();
    const before = busyMs();
    await this.#together(crowd);
    const results = crowd.flatMap(({ file }) => this.#results.get(file) ?? []);
    const each = (busyMs() - before) / results.length;
    for (const result of results) result.processorMs = each;
  }

  async #freshApp(): Promise<void> {
    await this.#runner.freshApp();
    this.#isSpoiled = false;
  }

  /** Those that share the app, and then those that need it to themselves. */
  async #inTurn(checks: Check[], options?: { screenshot: boolean }): Promise<void> {
    await this.#together(
      checks.filter(({ alone }) => !alone),
      options,
    );
    for (const check of checks.filter(({ alone }) => alone)) {
      if (!this.#stopped) await this.#runner.freshApp();
      await this.#together([check], options);
    }
  }

  async #together(checks: Check[], { screenshot = false } = {}): Promise<void> {
    const { app } = this.#runner;
    for (const kind of CHECK_KINDS) {
      const pending = new Map(checks.filter(({ file }) => kind.owns(file)).map((check) => [check.file, check]));
      while (pending.size > 0 && !this.#stopped) {
        if (this.#isSpoiled) await this.#runner.freshApp();
        const alone = app.fresh && pending.size === 1;
        const failures: [Check, CheckAttempt][] = [];
        let latest: Check | undefined;
        await this.#execute([...pending.values()], { screenshot, trace: false }, (attempt) => {
          latest = pending.get(attempt.file)!;
          if (attempt.status === 'passed') this.#record(attempt);
          else failures.push([latest, attempt]);
          pending.delete(attempt.file);
        });
        // A check that runs alone may do what it likes to its app.
        const appDied = !latest?.alone && (await app.hasDied());
        this.#isSpoiled = appDied || Boolean(latest?.alone);
        if (appDied && latest && failures.length === 0) this.#results.get(latest.file)!.quirk = 'died';
        for (const [check, attempt] of failures) {
          if (!this.#stopped) await this.#settle(check, attempt, alone, appDied);
        }
      }
    }
  }

  /** Decides what a failure means, by running the check again, each time alone on a fresh app. */
  async #settle(check: Check, failure: CheckAttempt, failedAlone: boolean, appDied: boolean): Promise<void> {
    // Once one failure is certain the verdict is too, and the others only need sorting.
    let retries =
      failure.status === 'invalid' ? 0 : Math.min(check.retries, this.#failed ? Number(!check.disputable) : Infinity);
    // A failure that was alone already counts as one of them, unless that would leave no second chance at all.
    if (failedAlone && retries > 1) retries--;
    // Tracing slows a run down, and one trace is enough.
    let traced: CheckAttempt | undefined;
    // These runs end at the first case that fails, so the others are known from the first run.
    const { cases } = failure;
    for (; retries > 0; retries--) {
      await this.#runner.freshApp();
      let attempt: CheckAttempt | undefined;
      const keep = { screenshot: Boolean(check.first), trace: !traced };
      await this.#execute([check], keep, (latest) => (attempt = latest), true);
      if (!attempt) return;
      this.#isSpoiled = Boolean(check.alone) || (await this.#runner.app.hasDied());
      if (attempt.status === 'passed')
        return this.#record(attempt, appDied ? 'died' : failedAlone ? 'flaky' : 'collides');
      failure = traced ??= attempt;
      failedAlone = true;
    }

    this.#failed = true;
    const said = failure.status === 'failed' && this.#runner.app.output();
    this.#record({
      ...failure,
      cases,
      output: failure.output + (said ? `\nThe app's output:\n${tail(said, 800)}` : ''),
    });
  }

  #execute(
    checks: Check[],
    keep: CheckRun['keep'],
    onAttempt: CheckRun['onAttempt'],
    stopAtFailure = this.#options.failFast,
  ): Promise<void> {
    const { width = widthFor(checks.length) } = this.#options;
    return this.#runner.run(checks, { width, stopAtFailure, keep, onAttempt });
  }

  #record({ attachments, ...attempt }: CheckAttempt, quirk?: CheckResult['quirk']): void {
    const { job, emit } = this.#runner.assignment;
    const shown = attachments.slice(-MOST_EVIDENCE);
    const pictures = attempt.cases.flatMap(({ picture }) => picture ?? []).slice(0, MOST_PICTURES);
    const names = new Map<string | undefined, string>();
    for (const path of new Set([...shown, ...pictures])) {
      const bytes = readFileSync(path);
      if (bytes.length > LARGEST_EVIDENCE) continue;
      names.set(path, `${job.id}-${++this.#evidenceSent}${extname(path)}`);
      emit({ type: 'evidence', name: names.get(path)!, base64: bytes.toString('base64') });
    }
    const cases = attempt.cases.map((one) => ({ ...one, picture: names.get(one.picture) }));
    const evidence = shown.flatMap((path) => names.get(path) ?? []);
    this.#results.set(attempt.file, { ...attempt, cases, evidence, quirk });
    emit({ type: 'checked', file: attempt.file, passed: attempt.status === 'passed' });
  }
}
