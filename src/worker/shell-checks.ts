import { join } from 'node:path';
import { formatDuration, LONGEST_TIMER } from '../duration.ts';
import { projectCheck } from '../project/layout.ts';
import { startBash } from '../system/child.ts';
import { isFile } from '../system/files.ts';
import type { CheckRun, Outcome } from './check-run.ts';
import { scriptArguments } from './script.ts';

/** Lint, types, unit tests and a build take longer than one user's journey. */
const PROJECT_CHECK_FACTOR = 5;

export async function runShellChecks(run: CheckRun): Promise<void> {
  const queue = run.files.values();
  const failure = new AbortController();
  const signal = AbortSignal.any([run.signal, failure.signal]);
  const lane = async (): Promise<void> => {
    for (const file of queue) {
      const outcome = await runOne(run, file, signal);
      if (signal.aborted) return;
      run.onOutcome(outcome);
      if (outcome.status !== 'passed' && run.stopAtFailure) return failure.abort();
    }
  };
  await Promise.all(Array.from({ length: run.width }, lane));
}

async function runOne({ assignment, app }: CheckRun, file: string, signal: AbortSignal): Promise<Outcome> {
  const { job, provisions } = assignment;
  const factor = file === projectCheck(job.checksFolder) ? PROJECT_CHECK_FACTOR : 1;
  const timeout = Math.min(job.checkTimeout * factor, LONGEST_TIMER);
  if (!isFile(join(provisions.workspace, file)))
    return { file, status: 'invalid', output: 'The check is a link to nothing.', ms: 0, judged: [], attachments: [] };
  const args = scriptArguments(provisions.workspace, file);
  const options = { cwd: provisions.workspace, env: app.env, signal };

  const began = Date.now();
  const child = startBash(args, options);
  let timedOut = false;
  const timer = setTimeout(() => ((timedOut = true), child.kill()), timeout);
  const status = await child.exited;
  clearTimeout(timer);
  child.kill();

  const outcome = { file, ms: Date.now() - began, judged: [], attachments: [] };
  if (status === 0) return { ...outcome, status: 'passed', output: '' };
  const malformed = status === 2 && (await startBash(['-O', 'extglob', '-n', ...args], options).exited) !== 0;
  const ending = timedOut ? `Timed out after ${formatDuration(timeout)}.` : `Exited with status ${status}.`;
  return { ...outcome, status: malformed ? 'invalid' : 'failed', output: `${child.output()}\n${ending}`.trim() };
}
