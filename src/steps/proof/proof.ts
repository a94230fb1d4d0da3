import type { Context } from '../../engine/context.ts';
import type { EventBody } from '../../model/events.ts';
import { suiteOf, trialOf } from '../../model/suite.ts';
import type { Tested } from '../../model/task/blame.ts';
import { needOf, testsOf } from '../../model/task/next.ts';
import { afterFailedTrial, afterProof } from '../../model/task/proof.ts';
import { resolveTask } from '../../model/task/resolve.ts';
import type { Check, CheckResult } from '../../protocol/job.ts';
import { resultsOf } from '../../protocol/results.ts';
import { bothOf } from '../../system/promises.ts';
import { buildBatch, requestFor } from '../gate/batch.ts';
import { runOldTests } from '../gate/comparisons.ts';
import { judge } from '../gate/verdict.ts';
import { checkCandidates } from '../known.ts';
import { subjectsOf } from './subjects.ts';
import { seeThemFail } from './without.ts';

/** Tries a candidate by itself on the tip of the branch, ahead of the gate. */
export async function prove(context: Context, step: string, id: string): Promise<void> {
  const { state, head } = context;
  const base = head.project;
  const candidate = resolveTask(base, state, id);
  if (needOf(candidate) !== 'proof') return;
  const { tip, unmergeable } = await buildBatch(context, base, [candidate]);
  if (unmergeable[0]) return context.record({ type: 'turned-back', step, task: id, setback: unmergeable[0].setback });

  const tested = { step, base, tip: await head.load(tip, base), members: [candidate] };
  const attempt =
    testsOf(candidate) === 'uncompared' ? compareTests : candidate.chore === 'untried' ? tryChore : tryChecks;
  context.record(...(await attempt(context, tested)));
}

/** Work that fails the project's tests as it has left them needs no tester's verdict on the change. */
async function compareTests(context: Context, tested: Tested): Promise<EventBody[]> {
  const { step, base, members } = tested;
  const { id, task } = members[0]!;
  const outcome = await runOldTests(context, tested, base.commit, `${step}-old-tests`);
  if (!outcome) return [];
  const { checks, failure } = outcome;
  const { events } = failure === undefined ? {} : await runWithWork(context, tested, checks);
  return (
    events ?? [
      { type: 'tests-compared', step, task: id, comparison: { work: task.work!.commit, base: base.commit, failure } },
    ]
  );
}

/** A chore's check is an objection, and not a proof. So it only has to pass, and is not kept. */
async function tryChore(context: Context, tested: Tested): Promise<EventBody[]> {
  const { step, base, tip, members } = tested;
  const candidate = members[0]!;
  const { events } = await runWithWork(context, tested, [trialOf(base, tip, context.state, candidate, candidate.id)]);
  return events ?? [{ type: 'unopposed', step, task: candidate.id }];
}

/** Sees what testers wrote pass with the work, and fail without it. */
async function tryChecks(context: Context, tested: Tested): Promise<EventBody[]> {
  const { step, base, tip, members } = tested;
  const candidate = members[0]!;
  const subjects = await subjectsOf(context.repository, tested);
  const own = subjects.map(({ id }) => trialOf(base, tip, context.state, candidate, id));
  // One ruling should cover the check of the feature itself, and any others.
  const isDisputing = Boolean(candidate.task.work!.dispute) && !candidate.repairs;
  const others = isDisputing
    ? suiteOf(tip, context.state).filter(({ file }) => !own.some((one) => one.file === file))
    : [];

  // Repairs may take many runs without the work, and none is of use once they have failed with it.
  const pointless = new AbortController();
  const [{ events, results = [] }, without] = await bothOf(
    runWithWork(context, tested, [...own, ...others]).then(
      (run) => (run.events && candidate.repairs && pointless.abort(), run),
    ),
    seeThemFail(context, tested, subjects, pointless.signal),
  );
  if (events) return afterFailedTrial(step, base, candidate, events, without?.get(candidate.id)?.without);
  if (!without) return [];
  const observed = subjects.map((subject) => ({
    ...subject,
    ...without.get(subject.id),
    withWork: results.find(({ file }) => file === subject.files[0]!.path)!,
  }));
  return afterProof(step, base, candidate, observed);
}

/** There are `events` unless it is green. */
async function runWithWork(
  context: Context,
  tested: Tested,
  checks: Check[],
): Promise<{ events?: EventBody[]; results?: CheckResult[] }> {
  const result = await checkCandidates(context, tested, { ...requestFor(tested), checks });
  if (!result) return { events: [] };
  return { events: await judge(context, tested, checks, result), results: resultsOf(result) };
}
