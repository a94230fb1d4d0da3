/** How a session is described, wherever it appears. */
import type { ReactNode } from 'react';
import { leftOutPhrases } from '../../../../protocol/left-out.ts';
import { formatDuration } from '../../../../system/duration.ts';
import { costText, listed } from '../../../../system/text.ts';
import type { SessionRecord } from '../../../status/history.ts';
import { Since } from '../parts/time.tsx';

export function nameOf({ role, attempt }: SessionRecord): string {
  return `${role.charAt(0).toUpperCase()}${role.slice(1)}${role === 'coder' || attempt > 1 ? ` ${attempt}` : ''}`;
}

export function Facts({ session, live }: { session: SessionRecord; live: boolean }): ReactNode {
  const { startedAt, endedAt, cost, costUnknown } = session;
  return (
    <span className="figure">
      {endedAt ? formatDuration(endedAt - startedAt) : live ? <Since at={startedAt} /> : 'no end'}
      {(cost > 0 || costUnknown) && ` · ${cost > 0 ? '' : 'cost '}${costText(cost, costUnknown)}`}
    </span>
  );
}

export function Dropped({ session: { dropped, leftOut } }: { session: SessionRecord }): ReactNode {
  if (dropped.length === 0) return undefined;
  const what = leftOut ? leftOutPhrases(leftOut).join(' ') : `${listed(dropped)}.`;
  return <p className="muted">Pawl dropped its changes to {what}</p>;
}
