import type { Cost } from './job.ts';

/** Tokens that have no known price are capped too: this many take up a dollar of the budget. */
export const TOKENS_PER_DOLLAR = 200_000;

export function budgetUsedBy({ usd, tokens }: Cost): number {
  return usd + tokens / TOKENS_PER_DOLLAR;
}

/** Providers charge about a tenth for a token that is read from their cache, so it counts as a tenth. */
export function countTokens({ fresh, cached }: { fresh: number; cached: number }): number {
  return fresh + cached / 10;
}
