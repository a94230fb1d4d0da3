import type { Readable } from 'node:stream';
import { onLines } from '../system/json-lines.ts';
import { browserArguments } from './browser.ts';
import { CannotRun, type CheckRun } from './check-run.ts';
import { PlaywrightRunner } from './playwright-runner.ts';
import type { FromReporter, SuiteOptions } from './playwright/messages.ts';
import { seal } from './seal.ts';

/** The list travels in the environment, where no other process can change it, and a variable holds 128 KB. */
const MOST_AT_ONCE = 500;
const NO_SERVER = 'This check needs a browser, but init.sh starts no server.';

/** Runs specs with Pawl's own Playwright and settings. Nothing in the project can configure it. */
export async function runBrowserChecks(run: CheckRun): Promise<void> {
  const { assignment, app, signal } = run;
  const { job, provisions } = assignment;
  const files = run.files.slice(0, MOST_AT_ONCE);
  const failAll = (output: string): void => {
    for (const file of files) run.onOutcome({ file, status: 'failed', output, ms: 0, judged: [], attachments: [] });
  };
  if (!provisions.browser) throw new CannotRun('There is no Chromium to run browser checks with.');
  if (app.state.kind !== 'serving') return failAll(NO_SERVER);

  const runner = PlaywrightRunner.take(assignment);
  const { child } = runner;
  const options: SuiteOptions = {
    workspace: provisions.workspace,
    checksFolder: job.checksFolder,
    files,
    output: runner.output,
    url: app.env.APP_URL,
    browserArguments: await browserArguments(assignment.env),
    timeout: job.checkTimeout,
    width: Math.min(run.width, files.length),
    stopAtFailure: run.stopAtFailure,
    ...run.keep,
  };
  runner.begin({ ...app.env, PAWL_CHROMIUM: provisions.browser, PAWL_SUITE: JSON.stringify(options) });

  let tampered = (): string | undefined => undefined;
  let outcomes = 0;
  let noBrowser: string | undefined;
  const ended = new Promise<void>((resolve) => {
    onLines<FromReporter>(child.process.stdio[3] as Readable, (message) => {
      if (message.type === 'loaded') {
        tampered = seal(runner.compiled);
        if (run.another) PlaywrightRunner.prepare(assignment);
      }
      if (message.type === 'no-browser') noBrowser = message.detail;
      if (message.type === 'outcome' && !signal.aborted) {
        const { outcome } = message;
        outcomes++;
        run.onOutcome(
          tampered() ? { ...outcome, status: 'failed', output: 'Something changed the compiled checks.' } : outcome,
        );
      }
      // Every verdict is in, so there is no need to wait for browsers to close politely.
      if (message.type === 'done' || noBrowser) resolve();
    });
  });
  if (signal.aborted) child.kill();
  signal.addEventListener('abort', child.kill);
  await Promise.race([ended, child.exited]);
  signal.removeEventListener('abort', child.kill);
  await runner.end();

  if (noBrowser) throw new CannotRun(`Chromium could not start.\n${noBrowser}`);
  if (outcomes === 0 && !signal.aborted) failAll(`Playwright ended without a result.\n${child.output()}`);
}
