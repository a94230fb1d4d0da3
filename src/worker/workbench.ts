import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { CheckResult, JobEvent, SessionJob } from '../protocol/job.ts';
import { checkFilesOf, INIT_FILE, isBrowserCheck, projectCheck } from '../protocol/layout.ts';
import type { Assignment } from '../protocol/messages.ts';
import { excerpt } from '../system/text.ts';
import type { App } from './app.ts';
import { Replay } from './checks/replay.ts';
import type { StartUpEffects } from './start-up-effects.ts';

/** What Pawl does on a session's behalf: before it starts, and when the agent asks through a tool. */
export class Workbench {
  readonly app: App;
  readonly reportFile: string;
  readonly #assignment: Assignment<SessionJob>;
  readonly #effects: StartUpEffects;

  constructor(assignment: Assignment<SessionJob>, app: App, effects: StartUpEffects) {
    this.app = app;
    this.reportFile = join(assignment.provisions.scratch, 'report.json');
    this.#assignment = assignment;
    this.#effects = effects;
  }

  async restartApp(options?: { keepData?: boolean }): Promise<void> {
    await this.#effects.around(() => this.app.start(options));
  }

  describeApp(): string {
    const { state } = this.app;
    if (state.kind === 'serving') return `It is running at ${state.url}.`;
    if (state.kind === 'failed') return `It does not start:\n\n${excerpt(state.detail, 1000)}`;
    if (!this.#has(INIT_FILE)) return 'There is no init.sh yet, so nothing is running.';
    return 'init.sh ran and left no server running. That is right for a tool or a pipeline, and wrong for a web app.';
  }

  /** Nothing if the check cannot be run. The session goes ahead then, and the gate will say why. */
  async tryCheck(file: string): Promise<CheckResult | undefined> {
    if (this.app.state.kind === 'failed') return undefined;
    const results = await this.#replay(() => {})
      .run([{ file, retries: 0 }])
      .catch(() => []);
    return results[0];
  }

  /** Runs checks as the gate would, on a fresh app. `ids` of features, or every check if there are none. */
  async runChecks(ids: string[]): Promise<{ results: CheckResult[]; screenshots: string[] }> {
    const files = ids.length > 0 ? ids.map((id) => this.#checkOf(id)) : this.#everyCheck();
    await this.restartApp();
    if (this.app.state.kind === 'failed') throw new Error(this.app.state.detail);

    const screenshots: string[] = [];
    const replay = this.#replay((event) => {
      if (event.type === 'evidence' && event.name.endsWith('.png')) screenshots.push(event.base64);
    });
    const alone = files.length === 1;
    const checks = files.map((file) => ({ file, retries: Number(!alone), first: alone || ids.length > 0 }));
    return { results: await replay.run(checks), screenshots };
  }

  #replay(emit: (event: JobEvent) => void): Replay {
    return new Replay({ ...this.#assignment, emit }, this.app, {
      failFast: false,
      width: 2,
      restart: () => this.restartApp(),
    });
  }

  #checkOf(id: string): string {
    const folder = this.#assignment.job.checksFolder;
    const candidates = id === '_project' ? [projectCheck(folder)] : checkFilesOf(folder, id);
    const file = candidates.find((path) => this.#has(path));
    if (!file) throw new Error(`${id} has no check: there is no ${candidates.slice(0, 2).join(' or ')}.`);
    return file;
  }

  #everyCheck(): string[] {
    const { job, provisions } = this.#assignment;
    const names = this.#has(job.checksFolder) ? readdirSync(join(provisions.workspace, job.checksFolder)) : [];
    return names
      .filter((name) => isBrowserCheck(name) || name.endsWith('.sh'))
      .map((name) => `${job.checksFolder}/${name}`);
  }

  #has(path: string): boolean {
    return existsSync(join(this.#assignment.provisions.workspace, path));
  }
}
