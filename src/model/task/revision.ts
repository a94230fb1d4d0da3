/** A changed check may not prove less than it did. Each reason completes a sentence that begins with its name. */
import { criteriaIn, uncovered } from '../../protocol/cases.ts';
import type { CheckResult } from '../../protocol/job.ts';
import type { CheckProof } from './parts.ts';

type Earlier = Pick<CheckProof, 'cases'>;

const ONLY_ADD = 'A second look may add cases, and remove none.';

export function whyEasier(earlier: Earlier, withWork: CheckResult, without?: CheckResult): string | undefined {
  const [unfailing] = without ? noLongerRed(earlier, without) : [];
  if (unfailing) return `passes criterion ${unfailing} without its feature, which the earlier version did not.`;

  const tested = earlier.cases.flatMap((one) => (one.with === 'passed' ? criteriaIn(one.name) : []));
  const judged = withWork.judged.flatMap(criteriaIn);
  const dodged = uncovered(tested, withWork.cases, []).find((number) => judged.includes(number));
  return dodged ? `has only a verdict for criterion ${dodged}, which had a case.` : undefined;
}

/** Cases are counted, since their names may hold inputs. `onCaught` is the run on work that the earlier version failed. */
export function whyShorter(earlier: Earlier, withWork: CheckResult, onCaught?: CheckResult): string | undefined {
  const was = earlier.cases.flatMap((one) => (one.with === 'passed' ? one.name : []));
  const is = withWork.cases.flatMap((one) => (one.status === 'passed' ? one.name : []));
  const covering = (names: string[], number: number): number =>
    names.filter((name) => criteriaIn(name).includes(number)).length;
  if (is.length < was.length || was.flatMap(criteriaIn).some((number) => covering(is, number) < covering(was, number)))
    return `has fewer cases than before. ${ONLY_ADD}`;
  return onCaught?.status === 'passed' ? `passes on work that it used to catch. ${ONLY_ADD}` : undefined;
}

/** The criteria that had failed without the work, and whose cases all pass in `result`. */
export function noLongerRed({ cases }: Earlier, result: CheckResult): number[] {
  const failed = cases.flatMap(({ name, without }) => (without === 'failed' ? criteriaIn(name) : []));
  return failed.filter((number) => {
    const theirs = result.cases.filter(({ name }) => criteriaIn(name).includes(number));
    return theirs.length > 0 && theirs.every(({ status }) => status === 'passed');
  });
}
