import type { Check, ChecksJob, ChecksResult, Job } from '../protocol/job.ts';
import type { Repository } from '../repo/repository.ts';
import type { Runner, Watcher } from '../runners/runner.ts';
import type { Settings } from '../settings/schema.ts';

/** Checks that mostly wait are spread over this many instances of the app, each taking `WIDTH` at a time. */
const INSTANCES = 4;
const WIDTH = 5;

type Place = { settings: Settings; repository: Repository };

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
  const isFinal = (result: ChecksResult): boolean =>
    result.kind !== 'ran' ||
    job.inquiry !== undefined ||
    (job.failFast && result.results.some(({ status }) => status !== 'passed'));

  const first = await runner.run(job, watcher);
  if (first.kind !== 'ran' || isFinal(first)) return first;
  const done = new Set(first.results.map(({ file }) => file));
  const handedBack = job.checks.filter(({ file }) => !done.has(file));
  if (handedBack.length === 0) return first;

  const settled = new AbortController();
  const signal = AbortSignal.any([watcher.signal, settled.signal]);
  const services = await Promise.all(
    deal(handedBack, INSTANCES).map(async (checks, index) => {
      const result = await runner.run(
        { ...job, id: `${job.id}-part${index}`, checks, width: WIDTH },
        { ...watcher, signal },
      );
      if (isFinal(result)) settled.abort(result);
      return result;
    }),
  );
  const decisive = settled.signal.reason as ChecksResult | undefined;
  if (decisive && decisive.kind !== 'ran') return decisive;
  const results = [first, ...services].flatMap((part) => (part.kind === 'ran' ? part.results : []));
  if (!decisive && results.length < job.checks.length) throw new Error('A worker left checks unrun.');
  return { ...first, results };
}

function deal(checks: Check[], hands: number): Check[][] {
  return Array.from({ length: Math.min(hands, checks.length) }, (_, hand) =>
    checks.filter((_check, index) => index % hands === hand),
  );
}
