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

function editDistance(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      row.push(Math.min(above[j]! + (a[i] === b[j] ? 0 : 1), above[j + 1]! + 1, row[j]! + 1));
    }
    above = row;
  }
  return above[b.length]!;
}
