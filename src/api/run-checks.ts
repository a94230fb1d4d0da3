import { join } from 'node:path';
import { runChecks, type CheckRequest } from '../engine/checker.ts';
import { saveEvidence } from '../journal/journal.ts';
import { Timings } from '../journal/timings.ts';
import type { CheckResult, JobEvent } from '../protocol/job.ts';
import { isBrowserCheck } from '../protocol/layout.ts';
import { LocalRunner } from '../runners/local/runner.ts';
import { workspacesOf } from '../runners/local/workspaces.ts';
import { requireChromium, requireSandbox } from '../sandbox/requirements.ts';
import { appDoesNotStart } from '../steps/audit.ts';
import { UserError } from '../system/errors.ts';
import { emptyFolder } from '../system/files.ts';
import type { JobOptions } from './options.ts';
import type { ProjectFolder } from './project-folder.ts';

/** Runs checks outside a run. Each result's evidence is paths, which last until the next call. */
export async function runChecksNow(
  { repository, settings, env }: Required<ProjectFolder>,
  request: CheckRequest,
  { sandbox = true, signal = new AbortController().signal }: Pick<JobOptions, 'sandbox' | 'signal'>,
): Promise<CheckResult[]> {
  if (sandbox) requireSandbox(env);
  if (request.checks.some(({ file }) => isBrowserCheck(file))) await requireChromium(env);

  const folder = emptyFolder(join(workspacesOf(repository, env), 'evidence'));
  const emit = (event: JobEvent): void => {
    if (event.type === 'evidence') saveEvidence(folder, event.name, event.base64);
  };
  const runner = await LocalRunner.open({ repository, settings, sandbox, env });
  const result = await runChecks(
    runner,
    { settings, repository, timings: new Timings(workspacesOf(repository, env)) },
    request,
    { signal, emit },
  ).finally(() => runner.close());
  if (result.kind === 'interrupted') throw signal.reason;
  if (result.kind === 'unable') throw new UserError(`The checks could not run. ${result.detail}`);
  if (result.kind === 'app-failed') throw appDoesNotStart(result);
  return result.results.map((one) => ({ ...one, evidence: one.evidence.map((name) => join(folder, name)) }));
}
