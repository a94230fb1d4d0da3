import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { shipped } from '../package.ts';
import { start, type Child } from '../system/child.ts';
import { endProcesses } from '../system/processes.ts';
import { PLAYWRIGHT_CLI } from './browser.ts';
import type { Assignment } from './protocol.ts';

const NODE_FLAGS = [
  // The app can write to the home folder, where Node would otherwise look for modules too.
  '--no-global-search-paths',
  // It can also open Node's debugger with a signal, and could then ask it for its secret address.
  '--inspect-publish-uid=stderr',
];

/** One run of Playwright Test. It takes half a second to load, which can be spent before it is needed. */
export class PlaywrightRunner {
  static #spare?: PlaywrightRunner;

  readonly output: string;
  /** Where it keeps the specs that it has compiled. */
  readonly compiled: string;
  readonly child: Child;
  readonly #mark: string;
  #begin!: (env: string) => void;

  private constructor({ provisions, env }: Assignment) {
    const folder = mkdtempSync(join(provisions.scratch, 'playwright-'));
    this.output = join(folder, 'output');
    this.compiled = join(folder, 'compiled');
    this.#mark = `PAWL_BROWSER=${folder}`;
    const [launch, config] = ['launch', 'config'].map((name) => shipped(`dist/worker/playwright/${name}.js`));
    this.child = start(process.execPath, [...NODE_FLAGS, launch!, PLAYWRIGHT_CLI, 'test', '--config', config!], {
      cwd: provisions.workspace,
      env: { ...env, PAWL_BROWSER: folder, PLAYWRIGHT_TRANSFORM_CACHE_DIR: this.compiled, FORCE_COLOR: '0' },
      input: new Promise((resolve) => (this.#begin = resolve)),
      channel: true,
    });
  }

  /** Starts loading the one that `take` will return. */
  static prepare(assignment: Assignment): PlaywrightRunner {
    const waiting = this.#spare?.child.process;
    if (waiting?.exitCode !== null || waiting.signalCode) this.#spare = new PlaywrightRunner(assignment);
    return this.#spare!;
  }

  static take(assignment: Assignment): PlaywrightRunner {
    const runner = this.prepare(assignment);
    this.#spare = undefined;
    return runner;
  }

  begin(env: Record<string, string>): void {
    this.#begin(JSON.stringify(env));
  }

  /** With its browsers, which are in process groups of their own. */
  end(): Promise<void> {
    return endProcesses(this.#mark, this.child.process.pid);
  }
}
