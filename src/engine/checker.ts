import { availableParallelism } from 'node:os';
import type { Timings } from '../journal/timings.ts';
import { pilotsAmong, spread } from '../model/spread.ts';
import type { Check, ChecksJob, ChecksResult, Job } from '../protocol/job.ts';
import { resultsOf } from '../protocol/results.ts';
import type { Repository } from '../repo/repository.ts';
import type { Runner, Watcher } from '../runners/runner.ts';
import type { Settings } from '../settings/schema.ts';

type Place = { settings: Settings; repository: Repository; timings: Timings };

export function jobBasics({ settings, repository: { folder } }: Place, id: string, commit: string): Omit<Job, 'kind'> {
  const { checks: checksFolder, url, startTimeout, checkTimeout } = settings;
  return { id, commit, folder, checksFolder, url, startTimeout, checkTimeout };
}

export type CheckRequest = Pick<ChecksJob, 'id' | 'commit' | 'checks'> & Partial<ChecksJob>;

/** Runs checks on a commit. Unless it fails fast, a result of `ran` covers every one of them. */
export async function runChecks(
  runner: Runner,
  place: Place,
  request: CheckRequest,
  watcher: Watcher,
): Promise<ChecksResult> {
  const { id, commit } = request;
  const job: ChecksJob = {
    ...jobBasics(place, id, commit),
    branch: commit,
    expect: 'pass',
    failFast: false,
    ...request,
    kind: 'checks',
  };
  if (job.inquiry !== undefined || job.expect !== 'pass') return runner.run(job, watcher);
  const { timings } = place;
  const isFinal = (result: ChecksResult): boolean =>
    result.kind !== 'ran' || (job.failFast && result.results.some(({ status }) => status !== 'passed'));

  const pilots = pilotsAmong(job.checks, timings.byCheck);
  const tried =
    pilots.length > 0 ? await runner.run({ ...job, id: `${id}-pilot`, checks: pilots }, watcher) : undefined;
  if (tried && isFinal(tried)) return tried;
  timings.note(resultsOf(tried), 1);

  // A candidate's own check is also to be seen after the others.
  const hasPassed = (check: Check): boolean =>
    resultsOf(tried).some(({ file, status, quirk }) => file === check.file && status === 'passed' && !quirk);
  const rest = job.checks.filter((check) => !pilots.includes(check) || (check.last && hasPassed(check)));
  const shares = spread(rest, timings.byCheck, availableParallelism());
  const settled = new AbortController();
  const signal = AbortSignal.any([watcher.signal, settled.signal]);
  const parts = await Promise.all(
    shares.map(async ({ checks, width }, index) => {
      const result = await runner.run(
        { ...job, id: index ? `${id}-part${index}` : id, checks, width },
        { ...watcher, signal },
      );
      if (isFinal(result)) settled.abort(result);
      return result;
    }),
  );
  const decisive = settled.signal.reason as ChecksResult | undefined;
  if (decisive && decisive.kind !== 'ran') return decisive;
  timings.note(parts.flatMap(resultsOf), shares.length);
  const results = [...new Map([tried, ...parts].flatMap(resultsOf).map((one) => [one.file, one])).values()];
  if (!decisive && job.checks.some(({ file }) => !results.some((one) => one.file === file)))
    throw new Error('A worker left checks unrun.');
  return { kind: 'ran', results };
}
