import { distance as editDistance } from 'fastest-levenshtein';
import { fold } from './names.ts';

const COMPARED_LENGTH = 64;

/** The candidate that `word` is most likely a slip for, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = fold(word).slice(0, COMPARED_LENGTH);
  let best: string | undefined;
  let bound = Math.min(3, Math.ceil(typed.length / 2)) + 1;
  for (const candidate of candidates) {
    const meant = fold(candidate).slice(0, COMPARED_LENGTH);
    if (Math.abs(meant.length - typed.length) >= bound) continue;
    const distance = editDistance(typed, meant);
    if (distance < bound && distance < typed.length) [best, bound] = [candidate, distance];
  }
  return best;
}
