import { join } from 'node:path';
import { runChecks } from '../engine/checker.ts';
import { saveEvidence } from '../journal/journal.ts';
import { quirksOf } from '../model/state.ts';
import { suiteOf } from '../model/suite.ts';
import { blobOf, isClaimed, noSuchFeature } from '../project/project.ts';
import type { Check, CheckResult, JobEvent } from '../protocol/job.ts';
import { isBrowserCheck, projectCheck } from '../protocol/layout.ts';
import { LocalRunner } from '../runners/local/runner.ts';
import { workspacesOf } from '../runners/local/workspaces.ts';
import { requireChromium, requireSandbox } from '../sandbox/requirements.ts';
import { appDoesNotStart } from '../steps/audit.ts';
import { UserError } from '../system/errors.ts';
import { emptyFolder } from '../system/files.ts';
import { oneLine } from '../system/text.ts';
import type { JobOptions } from './options.ts';
import { readSnapshot, type Snapshot } from './snapshot.ts';

export interface VerifyOptions extends JobOptions {
  /** The features to check. The default is every one that passes, and the project's own check. */
  ids?: string[];
}

export interface Verdict extends Pick<CheckResult, 'output' | 'ms'> {
  /** The feature's id, or `_project`. */
  id: string;
  title: string;
  check?: string;
  /** For `skipped`, `output` says why. */
  status: 'passed' | 'failed' | 'skipped';
  flaky?: boolean;
  /** Paths of screenshots and traces. They last until the next `verify`. */
  evidence: string[];
}

export interface Verification {
  commit: string;
  passed: boolean;
  verdicts: Verdict[];
}

/** Runs checks on `HEAD`, with no model, and changes nothing in the project. */
export async function verify({
  ids = [],
  sandbox = true,
  signal = new AbortController().signal,
  ...options
}: VerifyOptions = {}): Promise<Verification> {
  const snapshot = await readSnapshot(options);
  const { repository, project, settings, env } = snapshot;
  if (!repository || project.unborn)
    throw new UserError(
      `There is no committed plan in ${snapshot.directory} to verify.`,
      'Commit the plan and its checks first.',
    );
  const checks = chosenChecks(snapshot, ids);
  if (sandbox) requireSandbox(env);
  if (checks.some(({ file }) => isBrowserCheck(file))) await requireChromium(env);

  const evidence = emptyFolder(join(workspacesOf(repository, env), 'evidence'));
  const emit = (event: JobEvent): void => {
    if (event.type === 'evidence') saveEvidence(evidence, event.name, event.base64);
  };
  const request = { id: 'verify', commit: project.commit, checks };
  const runner = await LocalRunner.open({ repository, settings, sandbox, env });
  const result = await runChecks(runner, settings, request, { signal, emit }).finally(() => runner.close());
  if (result.kind === 'interrupted') throw signal.reason;
  if (result.kind === 'unable') throw new UserError(`The checks could not run. ${result.detail}`);
  if (result.kind === 'app-failed') throw appDoesNotStart(result);

  const results = new Map(result.results.map((one) => [one.file, one]));
  const verdictOf = (id: string, title: string, check: string | undefined, why: string): Verdict => {
    const { status, output = why, ms = 0, quirk, evidence: names = [] } = results.get(check ?? '') ?? {};
    const verdict = status === undefined ? 'skipped' : status === 'passed' ? status : 'failed';
    return {
      id,
      title,
      check,
      status: verdict,
      output,
      ms,
      flaky: quirk === 'flaky' || undefined,
      evidence: names.map((name) => join(evidence, name)),
    };
  };
  const features = project.plan!.features.filter(({ id }) => ids.length === 0 || ids.includes(id));
  const shared = checks.filter(({ file }) => file === projectCheck(project.checksFolder));
  const verdicts = [
    ...features.map((feature) =>
      verdictOf(
        feature.id,
        feature.title,
        project.checks.get(feature.id),
        isClaimed(project, feature) ? 'Claimed, with no check.' : 'Not built yet.',
      ),
    ),
    ...shared.map(({ file }) => verdictOf('_project', "The project's own check", file, '')),
  ];
  return { commit: project.commit, passed: verdicts.every(({ status }) => status !== 'failed'), verdicts };
}

function chosenChecks({ project, state }: Snapshot, ids: string[]): Check[] {
  const named = (file: string): Check => ({
    file,
    retries: 2,
    alone: quirksOf(state, file, blobOf(project, file)).alone,
  });
  for (const id of ids) {
    if (!project.plan!.byId.has(id)) throw noSuchFeature(project, id);
    if (!project.checks.has(id))
      throw new UserError(`${oneLine(id)} has no check yet.`, 'To have a tester write one, type: pawl run');
  }
  if (ids.length > 0) return [...new Set(ids)].map((id) => named(project.checks.get(id)!));
  // With nothing marked as passing, a green result would say nothing. So every check there is gets its turn.
  const anyPassing = project.plan!.features.some(({ id, passes }) => passes && project.checks.has(id));
  return [...(anyPassing ? [] : Array.from(project.checks.values(), named)), ...suiteOf(project, state)];
}
