/** When a limit ends, in each of the ways in which providers say so. Pure. */
import type { IncomingHttpHeaders } from 'node:http';
import { UNITS } from '../../system/duration.ts';

const DAY_MS = 86_400_000;

/** In milliseconds since 1970. Nothing if the reply does not say. */
export function resetOf(headers: IncomingHttpHeaders, body: string, now: number): number | undefined {
  const header = (name: string): string => String(headers[name] ?? '');
  const after = (ms: number): number => (ms > 0 ? now + ms : 0);
  // These come with every reply, and say when the allowance is whole again.
  const refills = ['requests', 'tokens', 'input-tokens', 'output-tokens'].flatMap((kind) => [
    header(`anthropic-ratelimit-${kind}-remaining`) === '0'
      ? Date.parse(header(`anthropic-ratelimit-${kind}-reset`))
      : 0,
    header(`x-ratelimit-remaining-${kind}`) === '0' ? after(lengthOf(header(`x-ratelimit-reset-${kind}`))) : 0,
  ]);
  const times = [
    header('anthropic-ratelimit-unified-status') === 'rejected' &&
      Number(header('anthropic-ratelimit-unified-reset')) * 1000,
    // With a daily quota, Google's delay is a few seconds and means nothing.
    /"quotaId":\s*"[^"]*PerDay/.test(body) && midnightInCalifornia(now),
    after(Number(header('retry-after-ms'))),
    /^[\d.]+$/.test(header('retry-after'))
      ? after(Number(header('retry-after')) * 1000)
      : Date.parse(header('retry-after')),
    Number(/"resets_at":\s*(\d+)/.exec(body)?.[1]) * 1000,
    after(lengthOf(/(?:"retryDelay":\s*"|(?:try again|retry) in )([\d.hms ]+)/i.exec(body)?.[1] ?? '')),
    Math.max(...refills.filter(Number.isFinite)),
  ];
  return times.find((time): time is number => Number(time) > now);
}

/** Of a duration such as `6m0.5s`. */
function lengthOf(text: string): number {
  const parts = Array.from(text.matchAll(/(\d+(?:\.\d+)?) ?(ms|[hms])/g));
  return parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * UNITS[unit!]!, 0);
}

function midnightInCalifornia(now: number): number {
  const clock = new Date(now).toLocaleTimeString('en-GB', { timeZone: 'America/Los_Angeles' });
  return now - Date.parse(`1970-01-01T${clock}Z`) + DAY_MS;
}
