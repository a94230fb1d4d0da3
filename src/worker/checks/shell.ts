import { join } from 'node:path';
import { isBrowserCheck, projectCheck } from '../../protocol/layout.ts';
import { startBash } from '../../system/child.ts';
import { formatDuration, LONGEST_TIMER } from '../../system/duration.ts';
import { isFile } from '../../system/files.ts';
import { scriptArguments } from '../script.ts';
import { verdictOf, wholeCheck, type CheckAttempt, type CheckKind, type CheckRun } from './kind.ts';

/** Lint, types, unit tests and a build take longer than one user's journey. */
const PROJECT_CHECK_FACTOR = 5;

export const shellChecks: CheckKind = { owns: (file) => !isBrowserCheck(file), opensPages: false, run: runShellChecks };

async function runShellChecks(run: CheckRun): Promise<void> {
  const files = run.files.values();
  const failure = new AbortController();
  const signal = AbortSignal.any([run.signal, failure.signal]);
  const lane = async (): Promise<void> => {
    for (const file of files) {
      const attempt = await runOne(run, file, signal);
      if (signal.aborted) return;
      run.onAttempt(attempt);
      if (verdictOf(attempt).status !== 'passed' && run.stopAtFailure) return failure.abort();
    }
  };
  await Promise.all(Array.from({ length: run.width }, lane));
}

async function runOne({ assignment, app }: CheckRun, file: string, signal: AbortSignal): Promise<CheckAttempt> {
  const { job, provisions } = assignment;
  const factor = file === projectCheck(job.checksFolder) ? PROJECT_CHECK_FACTOR : 1;
  const timeout = Math.min(job.checkTimeout * factor, LONGEST_TIMER);
  if (!isFile(join(provisions.workspace, file))) return wholeCheck(file, 'invalid', 'The check is a link to nothing.');
  const args = scriptArguments(provisions.workspace, file);
  const options = { cwd: provisions.workspace, env: app.env, signal };

  const began = Date.now();
  const child = startBash(args, options);
  let timedOut = false;
  const timer = setTimeout(() => ((timedOut = true), child.kill()), timeout);
  const status = await child.exited;
  clearTimeout(timer);
  child.kill();

  const ms = Date.now() - began;
  if (status === 0) return wholeCheck(file, 'passed', '', ms);
  const malformed = status === 2 && (await startBash(['-O', 'extglob', '-n', ...args], options).exited) !== 0;
  const ending = timedOut ? `Timed out after ${formatDuration(timeout)}.` : `Exited with status ${status}.`;
  return wholeCheck(file, malformed ? 'invalid' : 'failed', `${child.output()}\n${ending}`.trim(), ms);
}
