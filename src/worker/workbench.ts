import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { isDatabase } from '../protocol/file-kinds.ts';
import type { Check, CheckResult, JobEvent, SessionJob, Subject, Testbed } from '../protocol/job.ts';
import { checkFilesOf, fixturesFile, INIT_FILE, isBrowserCheck, projectCheck } from '../protocol/layout.ts';
import type { Assignment } from '../protocol/messages.ts';
import { sampleFiles } from '../protocol/samples.ts';
import { makeRealFolder, remove } from '../system/files.ts';
import { excerpt } from '../system/text.ts';
import type { App } from './app.ts';
import { Replay } from './checks/replay.ts';
import { CheckRunner } from './checks/runner.ts';
import { screenshotsOf, type Screenshot } from './screenshots.ts';
import { StartUpEffects } from './start-up-effects.ts';
import { Workspace } from './workspace.ts';

/** Each takes a start of the app. */
const MOST_WITHOUT = 5;
/** A server that takes longer is compiling a page. */
const PROBE_MS = 500;

export interface Tried {
  results: CheckResult[];
  /** Of failures first. */
  screenshots: Screenshot[];
  /** For the checks that a tester is working on. `resultWithout` is missing if the app does not start without the work. */
  subjects: (Subject & { result: CheckResult; resultWithout?: CheckResult })[];
}

/** What Pawl does on a session's behalf: before it starts, and when the agent asks through a tool. */
export class Workbench {
  readonly app: App;
  readonly workspace: Workspace;
  readonly effects: StartUpEffects;
  readonly reportFile: string;
  /** An agent may call several tools in one turn, and they all use the one app. */
  readonly oneAtATime = pLimit(1);
  readonly #assignment: Assignment<SessionJob>;
  /** The ignored files that are not the agent's: earlier sessions left them, or they appeared while it waited. */
  #leftovers?: Set<string>;

  constructor(assignment: Assignment<SessionJob>, app: App) {
    this.app = app;
    this.reportFile = join(assignment.provisions.scratch, 'report.json');
    this.#assignment = assignment;
    this.workspace = new Workspace(assignment);
    this.effects = new StartUpEffects(assignment.provisions.root, this.workspace.git);
  }

  async restartApp({ keepData = false } = {}): Promise<void> {
    await this.app.stop();
    await this.#notingLeftovers(async (ignored) => {
      const data = keepData ? [] : ignored.filter((path) => this.#leftovers!.has(path) || isDatabase(path));
      for (const path of data) remove(join(this.#assignment.provisions.root, path));
      await this.effects.around(() => this.app.start({ keepData }));
    });
  }

  describeApp(): string {
    const { state } = this.app;
    if (state.kind === 'serving') return `It is running at ${state.url}.`;
    if (state.kind === 'failed') return `It does not start:\n\n${excerpt(state.detail, 1000)}`;
    if (!this.#has(INIT_FILE)) return 'There is no init.sh yet, so nothing is running.';
    return 'init.sh ran and left no server running. That is right for a tool or a pipeline, and wrong for a web app.';
  }

  /** A library or a tool has none, and nor has a server that answers with JSON, unless it has browser checks. */
  async mayHavePage(): Promise<boolean> {
    const { state } = this.app;
    const { checksFolder } = this.#assignment.job;
    if (state.kind === 'failed' || this.#has(fixturesFile(checksFolder)) || this.#everyCheck().some(isBrowserCheck))
      return true;
    if (state.kind === 'no-server') return false;
    const answer = await fetch(state.url, { method: 'HEAD', signal: AbortSignal.timeout(PROBE_MS) }).catch(
      () => undefined,
    );
    return !answer?.headers.get('content-type')?.includes('json');
  }

  /** Nothing if the check cannot be run. The session goes ahead then, and the gate will say why. */
  async tryCheck(file: string): Promise<CheckResult | undefined> {
    if (this.app.state.kind === 'failed') return undefined;
    const [result] = await this.#replay([{ file, retries: 0 }]).catch(() => []);
    return result;
  }

  /** Runs checks as the gate would, on a fresh app. `ids` of features, or every check if there are none. */
  async runChecks(ids: string[]): Promise<Tried> {
    const { checksFolder, subjects: given } = this.#assignment.job;
    const files = ids.length > 0 ? ids.map((id) => this.#checkOf(id)) : this.#everyCheck();
    const subjectOf = (file: string): Subject | undefined =>
      given.find(({ id }) => checkFilesOf(checksFolder, id).includes(file));

    // These go first, so that the tester is left with the real app.
    const without = new Map<string, CheckResult | undefined>();
    for (const file of files.filter((one) => subjectOf(one)?.without).slice(0, MOST_WITHOUT))
      without.set(file, await this.#runOn(subjectOf(file)!.without!, file));

    await this.restartApp();
    if (this.app.state.kind === 'failed') throw new Error(this.app.state.detail);
    const evidence = new Map<string, string>();
    const alone = files.length === 1;
    const checks = files.map((file) => {
      return { file, retries: Number(!alone), first: alone || ids.length > 0, criteria: subjectOf(file)?.criteria };
    });
    const results = await this.#withSamples(() =>
      this.#replay(checks, (event) => {
        if (event.type === 'evidence') evidence.set(event.name, event.base64);
      }),
    );
    const subjects = results.flatMap((result) =>
      without.has(result.file) ? { ...subjectOf(result.file)!, result, resultWithout: without.get(result.file) } : [],
    );
    return { results, screenshots: screenshotsOf(results, evidence), subjects };
  }

  /** An initializer's check of the project is tried as the gate will try it. */
  async #withSamples<T>(run: () => Promise<T>): Promise<T> {
    const { job, provisions } = this.#assignment;
    const samples = Object.entries(job.role === 'initializer' ? sampleFiles(job.checksFolder) : {});
    for (const [path, text] of samples)
      writeFileSync(join(makeRealFolder(provisions.workspace, dirname(path)), basename(path)), text);
    return run().finally(() => samples.forEach(([path]) => remove(join(provisions.workspace, path))));
  }

  /** Takes the work out of the workspace for one run of a check. */
  async #runOn({ commit, afterStart = commit, blank }: Testbed, file: string): Promise<CheckResult | undefined> {
    const { job } = this.#assignment;
    let current = job.commit;
    const switchTo = (next: string): Promise<void> => this.workspace.switchTree(current, (current = next));
    await this.app.stop();
    try {
      await switchTo(commit);
      await (blank ? this.app.start() : this.restartApp());
      if (this.app.state.kind === 'failed') return undefined;
      if (this.app.state.kind === 'no-server' && (blank || isBrowserCheck(file))) await this.app.serveBlank();
      await switchTo(afterStart);
      return (await this.#replay([{ file, retries: 0, criteria: [] }]))[0];
    } finally {
      await this.app.stop();
      await switchTo(job.commit);
    }
  }

  #replay(checks: Check[], emit: (event: JobEvent) => void = () => {}): Promise<CheckResult[]> {
    const runner = new CheckRunner({ ...this.#assignment, emit }, this.app, () => this.restartApp());
    return this.#notingLeftovers(() => new Replay(runner, { failFast: false, width: 2 }).run(checks));
  }

  async #notingLeftovers<T>(run: (ignored: string[]) => Promise<T>): Promise<T> {
    const before = await this.workspace.ignored();
    const leftovers = (this.#leftovers ??= new Set(before));
    const result = await run(before);
    for (const path of await this.workspace.ignored()) if (!before.includes(path)) leftovers.add(path);
    return result;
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
      .filter((name) => isBrowserCheck(name) || /(?<!\.helpers)\.sh$/.test(name))
      .filter((name) => !name.startsWith('_') || name === basename(projectCheck('')))
      .map((name) => `${job.checksFolder}/${name}`);
  }

  #has(path: string): boolean {
    return existsSync(join(this.#assignment.provisions.workspace, path));
  }
}
