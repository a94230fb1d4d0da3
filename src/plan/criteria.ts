import { hash } from 'node:crypto';
import type { Feature } from './feature.ts';

/** A feature that lists no criteria has its own text as its one criterion. */
export function criteriaOf({ title, description, acceptance }: Feature): string[] {
  return acceptance.length > 0 ? acceptance : [description || title];
}

/** The criteria that need a case by name, counted from 1. One alone needs none, and nor do the steps of a scenario. */
export function numbersOf({ acceptance, steps = [] }: Feature): number[] {
  const numbers = acceptance.flatMap((text, index) => (steps.includes(text) ? [] : index + 1));
  return numbers.length > 1 ? numbers : [];
}

/** Names what a feature demands. Proofs store it, so a change to the recipe would void them all. */
export function criteriaHash({ title, description, acceptance }: Feature): string {
  const demands = acceptance.length > 0 ? acceptance : [title, description];
  const wording = demands.map((text) => text.normalize().replace(/\s+/g, ' ').trim()).join('\n');
  return hash('sha256', wording).slice(0, 12);
}
