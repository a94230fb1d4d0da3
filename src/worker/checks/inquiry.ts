import type { Check, CheckResult, Findings } from '../../protocol/job.ts';
import { CHECK_KINDS } from './kinds.ts';
import type { CheckRunner } from './runner.ts';
import { widthFor } from './width.ts';

/** A check that fails one time in five gets through this many runs on one tree in 35. */
const RUNS = 16;
const ENOUGH_FAILURES = 2;
/** A slow check gets fewer runs, but at least a quarter of them. */
const PATIENCE_MS = 3 * 60_000;

/** Finds out when a check that has wobbled fails: at random, on an app that has been used, or beside another check. */
export class Inquiry {
  readonly #runner: CheckRunner;
  readonly #check: Check;
  #died = false;
  #output = '';

  constructor(runner: CheckRunner, check: Check) {
    this.#runner = runner;
    this.#check = check;
  }

  async run(others: Check[]): Promise<CheckResult> {
    const isAlone = ({ file, alone }: Check): boolean => alone || this.#runner.asksAlone(file);
    const findings: Findings = { repeated: 0, fresh: 0, crowded: false, died: false };
    if (!isAlone(this.#check)) findings.repeated = await this.#series({ fresh: false });
    if (findings.repeated > 0 || isAlone(this.#check)) findings.fresh = await this.#series({ fresh: true });
    else if (!this.#died) {
      const crowd = others.filter((check) => !isAlone(check));
      findings.crowded = crowd.length > 0 && (await this.#failsBeside(crowd)) && (await this.#failsBeside(crowd));
      if (findings.crowded) findings.disturber = await this.#disturberIn(crowd);
    }
    findings.died = this.#died && !isAlone(this.#check);
    const status = this.#output ? 'failed' : 'passed';
    return {
      file: this.#check.file,
      status,
      output: this.#output,
      findings,
      cases: [],
      ms: 0,
      evidence: [],
      judged: [],
    };
  }

  async #series({ fresh }: { fresh: boolean }): Promise<number> {
    const deadline = Date.now() + PATIENCE_MS;
    let failures = 0;
    for (let run = 0; run < (Date.now() < deadline ? RUNS : RUNS / 4) && failures < ENOUGH_FAILURES; run++) {
      if (fresh) await this.#runner.freshApp();
      failures += Number(await this.#fails([]));
    }
    return failures;
  }

  async #disturberIn(crowd: Check[]): Promise<string | undefined> {
    if (crowd.length === 1) return crowd[0]!.file;
    for (const half of [crowd.slice(0, crowd.length >> 1), crowd.slice(crowd.length >> 1)]) {
      if (await this.#failsBeside(half)) return this.#disturberIn(half);
    }
    return undefined;
  }

  /** While they run, or once they are done. */
  async #failsBeside(crowd: Check[]): Promise<boolean> {
    await this.#runner.freshApp();
    return (await this.#fails(crowd)) || this.#fails([]);
  }

  async #fails(beside: Check[]): Promise<boolean> {
    const { app, assignment } = this.#runner;
    let failed = false;
    for (const kind of CHECK_KINDS) {
      const checks = [...beside, this.#check].filter(({ file }) => kind.owns(file));
      if (checks.length === 0) continue;
      await this.#runner.run(checks, {
        width: widthFor(checks.length),
        stopAtFailure: false,
        keep: { screenshot: false, trace: false },
        onAttempt: ({ file, status, output }) => {
          if (file !== this.#check.file || status === 'passed') return;
          failed = true;
          this.#output ||= output;
        },
      });
    }
    assignment.signal.throwIfAborted();
    if (!(await app.hasDied())) return failed;
    if (!this.#died) this.#output = `${this.#output}\nThe app's output:\n${app.output()}`.trim();
    this.#died = true;
    return failed;
  }
}
