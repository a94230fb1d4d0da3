import { criteriaOf, numbersOf } from '../plan/criteria.ts';
import type { Feature } from '../plan/feature.ts';
import { criteriaIn } from '../protocol/cases.ts';

export interface Criterion<Case> {
  /** Counted from 1. */
  number: number;
  text: string;
  cases: Case[];
  /** The tester's, where no script can judge. */
  verdict?: string;
}

/** A criterion that needs no case by name, as the only one or a step of a scenario, rests on the whole check. */
export function byCriterion<Case extends { name: string }>(
  feature: Feature,
  cases: Case[],
  verdicts: string[],
): Criterion<Case>[] {
  const named = numbersOf(feature);
  return criteriaOf(feature).map((text, index) => {
    const number = index + 1;
    const covers = (name: string): boolean => criteriaIn(name).includes(number);
    return {
      number,
      text,
      cases: named.includes(number) ? cases.filter(({ name }) => covers(name)) : cases,
      verdict: verdicts.find(covers)?.replace(/^[\d,\s]+:\s*/, ''),
    };
  });
}
