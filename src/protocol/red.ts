import { criteriaIn, uncovered } from './cases.ts';
import type { CheckResult } from './job.ts';

/** Why a check's run without the work is no proof, if it is none. This completes a sentence that begins with its name. */
export function whyNotRed({ status, cases }: CheckResult, criteria: number[], blank = false): string | undefined {
  const where = whereTried(blank);
  if (status === 'invalid')
    return `cannot run ${where}, which is not the same as failing. It must load, and then fail.`;
  if (status === 'passed') return `passes ${where}, so it proves nothing.`;
  const isBeside = criteria.length > 0 && uncovered(criteria, cases, []).length === 0;
  const numbered = cases.filter(({ name }) => criteriaIn(name).length > 0);
  return isBeside && numbered.every((one) => one.status !== 'failed')
    ? `fails ${where}, but in no criterion's case, so it proves nothing.`
    : undefined;
}

export function whereTried(blank = false): string {
  return blank ? 'against a blank app' : 'without the work';
}
