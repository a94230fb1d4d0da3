import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { isBrowserCheck, projectCheck } from '../../protocol/layout.ts';
import { startBash } from '../../system/child.ts';
import { formatDuration, LONGEST_TIMER } from '../../system/duration.ts';
import { messageOf } from '../../system/errors.ts';
import { isFile } from '../../system/files.ts';
import { scriptArguments } from '../script.ts';
import { withoutCases, type CheckAttempt, type CheckKind, type CheckRun } from './kind.ts';
import { ScriptCases } from './script-cases.ts';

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
      if (attempt.status !== 'passed' && run.stopAtFailure) return failure.abort();
    }
  };
  await Promise.all(Array.from({ length: run.width }, lane));
}

async function runOne({ assignment, app }: CheckRun, file: string, signal: AbortSignal): Promise<CheckAttempt> {
  const { job, provisions } = assignment;
  const isProjects = file === projectCheck(job.checksFolder);
  const timeout = Math.min(job.checkTimeout * (isProjects ? PROJECT_CHECK_FACTOR : 1), LONGEST_TIMER);
  if (!isFile(join(provisions.workspace, file)))
    return withoutCases(file, 'invalid', 'The check is a link to nothing.');
  const args = scriptArguments(provisions.workspace, file);
  const results = join(provisions.scratch, `results-${randomUUID()}.xml`);
  const options = { cwd: provisions.workspace, env: { ...app.env, PAWL_RESULTS: results }, signal };

  const began = Date.now();
  const reader = new ScriptCases();
  const child = startBash(args, { ...options, onOutput: (text) => reader.read(text) });
  let timedOut = false;
  const timer = setTimeout(() => ((timedOut = true), child.kill()), timeout);
  const status = await child.exited;
  clearTimeout(timer);
  child.kill();

  const ms = Date.now() - began;
  const cases = isProjects ? [] : await reader.finish(results).catch((error: unknown) => messageOf(error));
  if (typeof cases === 'string') return withoutCases(file, 'invalid', `$PAWL_RESULTS is not JUnit XML: ${cases}`);
  const attempt = { ...withoutCases(file, 'passed', child.output()), cases, ms };
  if (status === 0) return attempt;
  const malformed = status === 2 && (await startBash(['-O', 'extglob', '-n', ...args], options).exited) !== 0;
  const ending = timedOut ? `Timed out after ${formatDuration(timeout)}.` : `Exited with status ${status}.`;
  return { ...attempt, status: malformed ? 'invalid' : 'failed', output: `${attempt.output}\n${ending}`.trim() };
}
