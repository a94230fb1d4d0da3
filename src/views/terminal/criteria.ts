import { howProven } from '../../api/proof-words.ts';
import type { FeatureStatus } from '../../api/status.ts';
import { oneLine } from '../../system/text.ts';
import { hang } from './layout.ts';
import { dim, good } from './style.ts';

/** Each criterion of a passing feature, with how it was proven. */
export function criteriaLines(feature: FeatureStatus, width: number, { indent = 0, withCases = false } = {}): string[] {
  const margin = ' '.repeat(indent);
  return (feature.criteria ?? []).flatMap((criterion) => {
    const { number, text, cases } = criterion;
    const grounds = dim(`(${oneLine(howProven(criterion, feature), 400)})`);
    return [
      ...hang(`${margin}${good('✓')} ${number}: `, `${oneLine(text, 400)} ${grounds}`, width),
      ...(withCases ? cases : []).flatMap(({ name }) => hang(`${margin}     `, dim(`case ${oneLine(name)}`), width)),
    ];
  });
}
