/** What every view says of a proof. It imports nothing of Node's, so a browser can bundle it. */
import { whereTried } from '../protocol/red.ts';
import type { FeatureStatus } from './status.ts';

export const NOT_SPLIT = 'not split by criterion';

export const REVISIONS = {
  repair: 'A ruling repaired its check',
  'second-look': 'A fresh tester took a second look',
  'accepted-tests': "A tester accepted changes to the project's tests",
  'cut-tests': 'Tests were removed or set up anew',
};

/** How a criterion of a passing feature was proven. */
export function howProven(
  { cases, verdict }: NonNullable<FeatureStatus['criteria']>[number],
  { proof }: FeatureStatus,
): string {
  const passed = cases.filter((one) => one.with === 'passed');
  if (verdict && passed.length === 0) return `judged: ${verdict}`;
  const where = whereTried(proof?.against === 'blank');
  if (passed.length === 0 || passed.some(({ without }) => without === 'failed')) return `failed ${where}`;
  return passed.every(({ without }) => without === 'passed') ? `passed ${where} too` : `not reached ${where}`;
}
