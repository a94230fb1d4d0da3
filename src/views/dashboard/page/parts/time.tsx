import { useEffect, useState, type ReactNode } from 'react';
import { formatDuration } from '../../../../system/duration.ts';

const DAY_AND_TIME = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

export function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return now;
}

export function dayAndTime(at: number): string {
  return DAY_AND_TIME.format(at);
}

export function When({ at }: { at: number }): ReactNode {
  return (
    <time className="figure" dateTime={new Date(at).toISOString()}>
      {dayAndTime(at)}
    </time>
  );
}

/** A clock that runs. */
export function Since({ at }: { at: number }): ReactNode {
  return <span className="figure">{formatDuration(Math.max(1000, useNow() - at))}</span>;
}
