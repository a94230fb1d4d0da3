import type { Server } from 'node:http';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { INIT_FILE, teardownFile } from '../protocol/layout.ts';
import type { Assignment } from '../protocol/messages.ts';
import { startBash, type Child } from '../system/child.ts';
import { emptyFolder, isFile, readIfThere } from '../system/files.ts';
import { endProcesses, findProcesses } from '../system/processes.ts';
import { answers, freePort, listen, portOfUrl } from '../system/sockets.ts';
import { JobValues } from './job-values.ts';
import { untilReady, type AppState } from './readiness.ts';
import { scriptArguments } from './script.ts';

const TEARDOWN_MS = 30_000;

/** The project's app, as `init.sh` starts it. Its port and data folder stay the same for the whole job. */
export class App {
  state: AppState = { kind: 'no-server' };
  /** No check has run against it since it started. */
  fresh = true;
  readonly #assignment: Assignment;
  readonly #port: number;
  readonly #dataFolder: string;
  readonly #values: JobValues;
  /** With `url` set, a `PORT` that `init.sh` does not ask for would only move a back end that the page expects elsewhere. */
  readonly #takesPort: boolean;
  #withheld: string[] = [];
  #init?: Child;
  #blank?: Server;

  private constructor(assignment: Assignment, port: number) {
    this.#assignment = assignment;
    this.#port = port;
    const { job, provisions } = assignment;
    this.#takesPort = !job.url || /\bPORT\b/.test(readIfThere(join(provisions.workspace, INIT_FILE)));
    this.#values = new JobValues(assignment);
    this.#dataFolder = emptyFolder(join(assignment.provisions.scratch, 'data'));
  }

  static async for(assignment: Assignment): Promise<App> {
    return new App(assignment, await freePort());
  }

  /** The environment of `init.sh`, the checks and the agent's shell. */
  get env(): Record<string, string> & { APP_URL: string } {
    const url = this.state.kind === 'serving' ? this.state.url : `http://127.0.0.1:${this.#port}`;
    const inherited = Object.entries(this.#assignment.env).filter(([name]) => !this.#withheld.includes(name));
    const own = { ...(this.#takesPort && { PORT: String(this.#port) }), APP_URL: url, DATA_DIR: this.#dataFolder };
    return { ...Object.fromEntries(inherited), ...this.#values.variables, ...own };
  }

  output(): string {
    return this.#init?.output() ?? '';
  }

  async start({ keepData = false } = {}): Promise<AppState> {
    await this.stop();
    if (!keepData) emptyFolder(this.#dataFolder);
    this.fresh = !keepData;
    this.state = { kind: 'no-server' };
    if (isFile(join(this.#assignment.provisions.workspace, INIT_FILE))) this.state = await this.#runScript();
    if (this.state.kind !== 'failed') {
      const fixedPort = this.state.kind === 'serving' && new URL(this.state.url).port !== String(this.#port);
      this.#assignment.send({ type: 'app-started', fixedPort });
    }
    return this.state;
  }

  /** Answers everything with an empty page: a check that passes against this looks at nothing. */
  async serveBlank(): Promise<void> {
    const blank = (await import('node:http')).createServer((_, response) => {
      response.writeHead(200, { 'content-type': 'text/html' }).end('<!doctype html>');
    });
    this.#blank = await listen(blank, { host: '127.0.0.1', port: this.#port });
    this.state = { kind: 'serving', url: this.env.APP_URL };
  }

  async hasDied(): Promise<boolean> {
    if (this.state.kind !== 'serving') return false;
    const url = new URL(this.state.url);
    return !(await answers(url.hostname.replace(/[[\]]/g, ''), portOfUrl(url)));
  }

  async stop(): Promise<void> {
    this.#blank?.close().closeAllConnections();
    if (this.#init) await endProcesses(this.#mark, this.#init.process.pid);
    this.#init = this.#blank = undefined;
  }

  /** As the job ends. The project may have a script that drops what `init.sh` made outside it, such as a database. */
  async close(): Promise<void> {
    const { job, provisions } = this.#assignment;
    const [file, { env }] = [teardownFile(job.checksFolder), this];
    await this.stop();
    if (!isFile(join(provisions.workspace, file))) return;
    const signal = AbortSignal.timeout(TEARDOWN_MS);
    await startBash(scriptArguments(provisions.workspace, file), { cwd: provisions.workspace, env, signal }).exited;
  }

  async #runScript(): Promise<AppState> {
    const { job, provisions, signal } = this.#assignment;
    const script = join(provisions.workspace, INIT_FILE);
    const watch = this.#values.prepare(readIfThere(script));
    this.#withheld = [];
    const { env } = this;
    const init = startBash(scriptArguments(provisions.workspace, INIT_FILE), {
      cwd: provisions.workspace,
      env: { ...env, ...watch, PAWL_APP: this.#dataFolder },
      channel: Boolean(watch),
    });
    this.#init = init;
    if (watch) this.#values.follow(init.process.stdio[3] as Duplex, env);

    const processes = (): number[] => findProcesses(this.#mark, init.process.pid);
    const { url, startTimeout: timeout } = job;
    let told: string | undefined;
    const tell = (phase: 'installing' | 'starting'): void => {
      if (told !== (told = phase)) this.#assignment.emit({ type: 'phase', phase });
    };
    const state = await untilReady({ init, script, processes, port: this.#port, url, timeout, signal, tell });
    if (told && job.kind === 'checks') this.#assignment.emit({ type: 'phase', phase: 'checking' });
    if (state.kind === 'failed') this.#withheld = this.#values.withhold(readIfThere(script));
    else this.#values.learnFrom(processes, env);
    return state;
  }

  get #mark(): string {
    return `PAWL_APP=${this.#dataFolder}`;
  }
}
