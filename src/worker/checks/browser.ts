import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { shipped } from '../../package.ts';
import { isBrowserCheck } from '../../protocol/layout.ts';
import { start } from '../../system/child.ts';
import { onLines } from '../../system/json-lines.ts';
import { endProcesses } from '../../system/processes.ts';
import { browserArguments, PLAYWRIGHT_CLI } from '../browser.ts';
import type { FromReporter, SuiteOptions } from '../playwright/messages.ts';
import { writeImportSettings } from './aliases.ts';
import { CannotRun, withoutCases, type CheckKind, type CheckRun } from './kind.ts';
import { seal } from './seal.ts';

/** The list travels in the environment, where no other process can change it, and a variable holds 128 KB. */
const MOST_AT_ONCE = 500;
const CONFIG = shipped('dist/worker/playwright/config.js');
const NODE_FLAGS = [
  // The app can write to the home folder, where Node would otherwise look for modules too.
  '--no-global-search-paths',
  // It can also open Node's debugger with a signal, and could then ask it for its secret address.
  '--inspect-publish-uid=stderr',
];
const NO_SERVER = 'This check needs a browser, but init.sh starts no server.';

export const browserChecks: CheckKind = { owns: isBrowserCheck, opensPages: true, run: runBrowserChecks };

/** Runs specs with Pawl's own Playwright and settings. Nothing in the project can configure it, but for import aliases. */
async function runBrowserChecks(run: CheckRun): Promise<void> {
  const { assignment, app, signal } = run;
  const { job, provisions } = assignment;
  const files = run.files.slice(0, MOST_AT_ONCE);
  const failAll = (output: string): void => {
    for (const file of files) run.onAttempt(withoutCases(file, 'failed', output));
  };
  if (!provisions.browser) throw new CannotRun('There is no Chromium to run browser checks with.');
  if (app.state.kind !== 'serving') return failAll(NO_SERVER);

  const folder = mkdtempSync(join(provisions.scratch, 'playwright-'));
  const compiled = join(folder, 'compiled');
  const options: SuiteOptions = {
    workspace: provisions.workspace,
    checksFolder: job.checksFolder,
    files,
    imports: await writeImportSettings(provisions.workspace, folder),
    output: join(folder, 'output'),
    url: app.env.APP_URL,
    browserArguments: await browserArguments(assignment.env),
    timeout: job.checkTimeout,
    width: Math.min(run.width, files.length),
    stopAtFailure: run.stopAtFailure,
    ...run.keep,
  };
  const child = start(process.execPath, [...NODE_FLAGS, PLAYWRIGHT_CLI, 'test', '--config', CONFIG], {
    cwd: provisions.workspace,
    env: {
      ...app.env,
      PAWL_BROWSER: folder,
      PAWL_CHROMIUM: provisions.browser,
      PAWL_SUITE: JSON.stringify(options),
      PLAYWRIGHT_TRANSFORM_CACHE_DIR: compiled,
      FORCE_COLOR: '0',
    },
    signal,
    channel: true,
  });

  let tampered = (): string | undefined => undefined;
  let attempts = 0;
  let noBrowser: string | undefined;
  const ended = new Promise<void>((resolve) => {
    onLines<FromReporter>(child.process.stdio[3] as Readable, (message) => {
      if (message.type === 'loaded') tampered = seal(compiled);
      if (message.type === 'no-browser') noBrowser = message.detail;
      if (message.type === 'attempt' && !signal.aborted) {
        const { attempt } = message;
        attempts++;
        run.onAttempt(
          tampered() ? withoutCases(attempt.file, 'failed', 'Something changed the compiled checks.') : attempt,
        );
      }
      // Every verdict is in, so there is no need to wait for browsers to close politely.
      if (message.type === 'done' || noBrowser) resolve();
    });
  });
  await Promise.race([ended, child.exited]);
  // Its browsers are in process groups of their own.
  await endProcesses(`PAWL_BROWSER=${folder}`, child.process.pid);

  if (noBrowser) throw new CannotRun(`Chromium could not start.\n${noBrowser}`);
  if (attempts === 0 && !signal.aborted) failAll(`Playwright ended without a result.\n${child.output()}`);
}
