import { existsSync } from 'node:fs';
import type { Server } from 'node:http';
import { join } from 'node:path';
import { INIT_FILE } from '../project/layout.ts';
import { start, type Child } from '../system/child.ts';
import { emptyFolder } from '../system/files.ts';
import { endProcesses, findProcesses } from '../system/processes.ts';
import { answers, freePort, listen } from '../system/sockets.ts';
import type { Assignment } from './protocol.ts';
import { untilReady, type AppState } from './readiness.ts';
import { scriptArguments } from './script.ts';

/** The project's app, as `init.sh` starts it. Its port and data folder stay the same for the whole job. */
export class App {
  state: AppState = { kind: 'no-server' };
  /** No check has run against it since it started. */
  fresh = true;
  readonly #assignment: Assignment;
  readonly #port: number;
  readonly #dataFolder: string;
  #init?: Child;
  #blank?: Server;

  private constructor(assignment: Assignment, port: number) {
    this.#assignment = assignment;
    this.#port = port;
    this.#dataFolder = emptyFolder(join(assignment.provisions.scratch, 'data'));
  }

  static async for(assignment: Assignment): Promise<App> {
    return new App(assignment, await freePort());
  }

  /** The environment of `init.sh`, the checks and the agent's shell. */
  get env(): Record<string, string> & { APP_URL: string } {
    const url = this.state.kind === 'serving' ? this.state.url : `http://127.0.0.1:${this.#port}`;
    return { ...this.#assignment.env, PORT: String(this.#port), APP_URL: url, DATA_DIR: this.#dataFolder };
  }

  output(): string {
    return this.#init?.output() ?? '';
  }

  async start({ keepData = false } = {}): Promise<AppState> {
    const { job, provisions, signal } = this.#assignment;
    await this.stop();
    if (!keepData) emptyFolder(this.#dataFolder);
    this.fresh = !keepData;
    this.state = { kind: 'no-server' };
    if (existsSync(join(provisions.workspace, INIT_FILE))) {
      const init = start('bash', scriptArguments(provisions.workspace, INIT_FILE), {
        cwd: provisions.workspace,
        env: { ...this.env, PAWL_APP: this.#dataFolder },
      });
      this.#init = init;
      this.state = await untilReady({
        init,
        script: join(provisions.workspace, INIT_FILE),
        processes: () => findProcesses(this.#mark, init.process.pid),
        port: this.#port,
        url: job.url,
        timeout: job.startTimeout,
        signal,
      });
    }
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
    const { hostname, port } = new URL(this.state.url);
    return !(await answers(hostname.replace(/[[\]]/g, ''), Number(port || 80)));
  }

  async stop(): Promise<void> {
    this.#blank?.close().closeAllConnections();
    if (this.#init) await endProcesses(this.#mark, this.#init.process.pid);
    this.#init = this.#blank = undefined;
  }

  get #mark(): string {
    return `PAWL_APP=${this.#dataFolder}`;
  }
}
