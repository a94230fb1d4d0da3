export const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

export const DURATION = /^(\d+(?:\.\d+)?)(ms|s|m|h)$/;

/** The longest delay that a timer can hold. A longer one would fire at once. */
export const LONGEST_TIMER = 2 ** 31 - 1;

/** Milliseconds for text such as `90s` or `45m`, or NaN. */
export function parseDuration(text: string): number {
  const [, amount, unit] = DURATION.exec(text) ?? [];
  return Math.min(Math.round(Number(amount) * UNITS[unit!]!), LONGEST_TIMER);
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  const seconds = Math.round(ms / 1000);
  const [large, small, units] =
    seconds < 3600
      ? [Math.floor(seconds / 60), seconds % 60, 'ms']
      : [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, 'hm'];
  return [large && `${large}${units[0]}`, small && `${small}${units[1]}`].filter(Boolean).join(' ');
}
