import { formatDuration } from '../../system/duration.ts';
import { oneLine } from '../../system/text.ts';

const MINUTE = 60_000;

export function clock(at: number): string {
  return new Date(at).toTimeString().slice(0, 5);
}

/** The time of day, with the date unless it is today's. */
export function moment(at: number, now: number): string {
  const day = new Date(at).toDateString();
  return day === new Date(now).toDateString() ? clock(at) : `${day.slice(4, 10)} ${clock(at)}`;
}

/** In whole seconds, so that a running clock does not flicker. */
export function elapsed(ms: number): string {
  return ms < 1000 ? '0s' : formatDuration(Math.floor(ms / 1000) * 1000);
}

/** No more exact than an estimate can be. */
export function estimate(ms: number): string {
  if (ms < MINUTE) return 'under 1m left';
  const grain = ms < 30 * MINUTE ? MINUTE : 10 * MINUTE;
  return `about ${formatDuration(Math.round(ms / grain) * grain)} left`;
}

export function waitText({ until, reason }: { until: number; reason: string }, now: number): string {
  return `until ${moment(until, now)} (${elapsed(until - now + 999)}): ${oneLine(reason)}`;
}
