import { choreOf } from './chores.ts';
import type { Run } from './state.ts';

const FEWEST_LANDINGS = 3;

/** US dollars that this run will have cost once `remaining` more features have landed, each for the mean so far. */
export function projectedCost({ spent, spentOn, landed, unknownCosts }: Run, remaining: number): number | undefined {
  if (landed.length < FEWEST_LANDINGS || remaining <= 0 || unknownCosts > 0 || spent === 0) return undefined;
  const total = (ids: Iterable<string>): number => [...ids].reduce((sum, id) => sum + (spentOn.get(id) ?? 0), 0);
  const onChores = total([...spentOn.keys()].filter(choreOf));
  return Math.max(spent, onChores + (total(new Set(landed)) / landed.length) * (landed.length + remaining));
}

/** How many features a run has yet to land. */
export function remainingOf(features: { state: string }[]): number {
  return features.filter(({ state }) => state === 'todo' || state === 'working' || state === 'claimed').length;
}
