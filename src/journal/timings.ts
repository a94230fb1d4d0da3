/** What each check took when it last ran. It only orders and spreads checks, so a lost file costs some time and no more. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Timing } from '../model/spread.ts';
import type { CheckResult } from '../protocol/job.ts';
import { readIfThere } from '../system/files.ts';
import { parseJson } from '../system/json-lines.ts';

export class Timings {
  readonly byCheck: Map<string, Timing>;
  readonly #file: string;

  constructor(folder: string) {
    this.#file = join(folder, 'timings.json');
    this.byCheck = new Map(Object.entries(parseJson<Record<string, Timing>>(readIfThere(this.#file)) ?? {}));
  }

  /** Each of several instances on a machine sees the time of all of them. */
  note(results: CheckResult[], instances: number): void {
    const timed = results.filter(
      ({ status, quirk, processorMs }) => status === 'passed' && !quirk && processorMs !== undefined,
    );
    for (const { file, ms, processorMs } of timed)
      this.byCheck.set(file, { ms: Math.round(ms), processorMs: Math.round(processorMs! / instances) });
    if (timed.length === 0) return;
    mkdirSync(dirname(this.#file), { recursive: true });
    writeFileSync(this.#file, JSON.stringify(Object.fromEntries(this.byCheck)));
  }
}
