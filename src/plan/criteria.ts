import { hash } from 'node:crypto';
import type { Feature } from './feature.ts';

/** Names what a feature demands. Commit trailers store it, so a change to the recipe would void every proof. */
export function criteriaHash({ title, description, acceptance }: Feature): string {
  const demands = acceptance.length > 0 ? acceptance : [title, description];
  const wording = demands.map((text) => text.normalize().replace(/\s+/g, ' ').trim()).join('\n');
  return hash('sha256', wording).slice(0, 12);
}
