/** Runs on the trees of `testbeds.ts`. What they show holds for one base, so the gate repeats them when that has moved. */
import type { Context } from '../../engine/context.ts';
import { describeFailures, suiteOf } from '../../model/suite.ts';
import { redIn, type Tested } from '../../model/task/blame.ts';
import { testsOf } from '../../model/task/next.ts';
import { ownProofOf, stillFails } from '../../model/task/proof.ts';
import { checksThatRun } from '../../project/own-tests.ts';
import type { Check, CheckedResult, Testbed } from '../../protocol/job.ts';
import { excerpt } from '../../system/text.ts';
import { withOldTests, withoutWork } from '../testbeds.ts';
import { buildBatch, requestFor } from './batch.ts';

export function runWithout(
  context: Context,
  step: string,
  id: string,
  { commit, afterStart, blank }: Testbed,
  files: string[],
  pointless: AbortSignal,
): Promise<CheckedResult | undefined> {
  // Each has the app to itself, so that none fails on another's account.
  const checks = files.map((file) => ({ file, retries: 0, first: true, alone: true, criteria: [] }));
  return context.check(
    step,
    { id, commit, afterStart, checks, expect: blank ? 'fail-blank' : 'fail', width: 1 },
    pointless,
  );
}

/** The checks that run the project's tests, on the candidates' code with the tests of `before`. Nothing if interrupted. */
export async function runOldTests(
  context: Context,
  tested: Tested,
  before: string,
  id: string,
  pointless?: AbortSignal,
): Promise<{ checks: Check[]; failure?: string } | undefined> {
  const { repository, state } = context;
  const { step, base, tip, members } = tested;
  const runners = await checksThatRun(
    repository,
    base,
    members.flatMap(({ task }) => task.work!.tests?.files ?? []),
  );
  const checks = suiteOf(base, state).filter(({ file }) => runners.includes(file));
  if (checks.length === 0) return { checks };
  const testbed = await withOldTests(repository, base, tip.commit, before);
  const result = await context.check(step, { ...requestFor(tested), ...testbed, id, checks }, pointless);
  const red = result && redIn(result);
  if (!red) return result && { checks };
  return { checks, failure: 'app' in red ? excerpt(red.app, 4000) : describeFailures(red.failures).detail };
}

/** The members for which something that was seen on an earlier base is not so on this one. Nothing if interrupted. */
export async function staleMembers(
  context: Context,
  tested: Tested,
  pointless: AbortSignal,
): Promise<string[] | undefined> {
  const { repository } = context;
  const { step, base, tip, members } = tested;
  const stale: string[] = [];
  for (const [index, member] of members.entries()) {
    const hasMoved = (seenOn?: string): boolean => members.length > 1 || seenOn !== base.commit;
    const proof = ownProofOf(member);
    const needsProof = proof?.failed?.against === 'before' && hasMoved(member.trial!.base);
    const needsTests = testsOf(member) === 'passing' && hasMoved(member.task.comparison!.base);
    if (!needsProof && !needsTests) continue;

    const { tip: before } = await buildBatch(
      context,
      base,
      members.filter((other) => other !== member),
    );
    const testbed = needsProof && (await withoutWork(repository, base, tip.commit, before));
    const run =
      testbed && (await runWithout(context, step, `${step}-without-${index}`, testbed, [member.check!], pointless));
    const tests = needsTests && (await runOldTests(context, tested, before, `${step}-old-tests-${index}`, pointless));
    if (run === undefined || tests === undefined) return undefined;
    if ((run && !stillFails(base, member, run)) || (tests && tests.failure !== undefined)) stale.push(member.id);
  }
  return stale;
}
