import type { PawlEvent } from '../../model/events.ts';
import { formatDuration } from '../../system/duration.ts';
import { count, dollars, oneLine } from '../../system/text.ts';
import { accent, bad, bold, dim, facts, row } from './style.ts';

/** Who pays, how much at most, and whether the sandbox is on. It is printed before anything can cost money. */
export function opening(started: Extract<PawlEvent, { type: 'run-started' }>, width: number): string[] {
  const { jobs, attempts, budget, maxIterations, sessionTimeout } = started.limits;
  const limits = facts(
    budget === undefined ? 'no budget' : `${dollars(budget)} budget`,
    maxIterations !== undefined && count(maxIterations, 'coder session'),
    count(jobs, 'job'),
    `${count(attempts, 'attempt')} a feature`,
    `${formatDuration(sessionTimeout)} a session`,
  );
  return [
    `${bold(accent('Pawl'.padStart(10)))}  ${dim(oneLine(started.version))}`,
    ...started.billing.flatMap((source) => row('Agent', oneLine(source), width)),
    ...(started.branch ? row('Branch', oneLine(started.branch), width) : []),
    ...row('Limits', limits, width),
    ...row('Sandbox', started.sandbox ? 'on' : bad('off: agents, the app and the checks run with your rights'), width),
    '',
  ];
}
