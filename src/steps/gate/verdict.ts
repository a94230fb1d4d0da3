import type { Context } from '../../engine/context.ts';
import type { EventBody } from '../../model/events.ts';
import { quirksIn, suiteOf } from '../../model/suite.ts';
import { afterControl, afterRed, redIn, type Red, type Tested } from '../../model/task/blame.ts';
import { explainWobble, needsInquiry } from '../../model/task/wobble.ts';
import { blobOf } from '../../project/project.ts';
import type { Check, CheckedResult, CheckResult } from '../../protocol/job.ts';
import { projectCheck } from '../../protocol/layout.ts';
import { resultsOf } from '../../protocol/results.ts';
import { withComplaintsRedirected } from './project-check.ts';

/** What a run of `checks` on some candidates comes to, or nothing if it is green. No events means: try again. */
export async function judge(
  context: Context,
  tested: Tested,
  checks: Check[],
  result: CheckedResult,
): Promise<EventBody[] | undefined> {
  const { state } = context;
  const red = redIn(result);
  if (red) return blame(context, tested, red);

  const results = resultsOf(result);
  for (const [index, wobble] of results.filter(({ quirk }) => quirk).entries()) {
    if (!needsInquiry(wobble, tested.tip, state)) {
      context.record(...quirksIn([wobble], tested.tip));
      continue;
    }
    const inquiry = await inquire(context, tested, checks, wobble.file, index);
    if (!inquiry) return [];
    if ('app' in inquiry) return blame(context, tested, inquiry);
    const explanation = explainWobble({ ...tested, state }, wobble, inquiry.here, inquiry.there?.findings);
    if (explanation.kind === 'failure') return blame(context, tested, { failures: [explanation.failure] }, true);
    if (explanation.again) return explanation.events;
    context.record(...explanation.events);
  }
  return undefined;
}

async function blame(context: Context, tested: Tested, red: Red, isCompared?: boolean): Promise<EventBody[]> {
  const { step, base } = tested;
  const decision = afterRed(tested, context.state, red, isCompared);
  if (decision.kind === 'record') return decision.events;
  const { checks, blamed } = decision;
  const control = await context.check(step, { id: `${step}-control`, commit: base.commit, checks, failFast: true });
  return control ? withComplaintsRedirected(context, tested, afterControl(step, blamed, base, control)) : [];
}

/** Runs one check again and again: with the candidates, and without them if the branch has it as it is. */
async function inquire(
  context: Context,
  { step, base, tip, members }: Tested,
  checks: Check[],
  file: string,
  index: number,
): Promise<{ here: CheckResult; there?: CheckResult } | { app: string } | undefined> {
  const on = (name: string, commit: string, suite: Check[]): Promise<CheckedResult | undefined> => {
    const crowd = suite.filter((check) => check.file === file || check.file !== projectCheck(base.checksFolder));
    return context.check(step, { id: `${step}-${name}-${index}`, commit, checks: crowd, inquiry: file });
  };
  const established = suiteOf(base, context.state);
  const isComparable =
    established.some((check) => check.file === file) &&
    blobOf(base, file) === blobOf(tip, file) &&
    !members.some(({ repairs }) => repairs?.checks.includes(file));
  // One after the other, so that neither is slowed into failing by the other's load.
  const here = await on('with', tip.commit, checks);
  if (here?.kind !== 'ran') return here && { app: here.detail };
  if (!isComparable) return { here: here.results[0]! };
  const there = await on('without', base.commit, established);
  return there?.kind === 'ran'
    ? { here: here.results[0]!, there: there.results[0] }
    : there && { here: here.results[0]! };
}
