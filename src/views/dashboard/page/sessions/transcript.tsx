import { useEffect, useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import { endingOf } from '../../../status/outcomes.ts';
import { NO_TRANSCRIPT, readOn, type ReadEntry } from '../../../status/transcript.ts';
import type { TitledSession } from '../../sessions.ts';
import { api, bodyOf } from '../client.ts';
import { Empty } from '../parts/card.tsx';
import { Mark } from '../parts/state.tsx';
import { usePoll } from '../poll.ts';
import { Entry } from './entry.tsx';

const LATEST_ENTRIES = 500;
const NEAR_END_PX = 80;

interface Read {
  entries: ReadEntry[];
  offset: number;
  /** Of the earliest entries. It is set once, so that new ones do not move the text under the reader. */
  hidden: number;
}

export function Transcript({ session, running }: { session: TitledSession; running: boolean }): ReactNode {
  const { data } = usePoll<Read>((last) => readMore(session.step, last));
  const [all, setAll] = useState(false);
  const [wasLive] = useState(running);
  const { tone, word, reason } = endingOf(session, session.live);
  useStayAtEnd(wasLive, `${data?.offset} ${word} ${running}`);
  if (!data) return undefined;

  const { entries } = data;
  if (entries.length === 0 && !wasLive)
    return <Empty>{session.agentStarted ? NO_TRANSCRIPT : 'No agent was started in this session.'}</Empty>;
  const hidden = all ? 0 : data.hidden;
  return (
    <section className="card transcript stack tight" aria-label="Transcript">
      {hidden > 0 && <button onClick={() => setAll(true)}>Show {hidden} earlier</button>}
      {entries.slice(hidden).map((entry, index) => (
        <Entry key={hidden + index} entry={entry} />
      ))}
      {wasLive && (
        <p className="cluster muted small">
          <Mark tone={tone} /> {tone === 'working' ? 'Live' : [word, reason].filter(Boolean).join(': ')}
        </p>
      )}
    </section>
  );
}

async function readMore(step: string, last?: Read): Promise<Read> {
  const query = { id: step, offset: String(last?.offset ?? 0) };
  const piece = await bodyOf(api.session.transcript.$get({ query }));
  if (piece.offset === last?.offset) return last;
  const entries = readOn(last?.entries ?? [], piece.entries);
  return { entries, offset: piece.offset, hidden: last?.hidden ?? Math.max(0, entries.length - LATEST_ENTRIES) };
}

/** Follows new content as a terminal does, unless the reader has scrolled up. */
function useStayAtEnd(live: boolean, content: string): void {
  const atEnd = useRef(true);
  useEffect(() => {
    let last = scrollY;
    const measure = (): void => {
      const isNear = scrollY + innerHeight > document.body.scrollHeight - NEAR_END_PX;
      atEnd.current = isNear || (atEnd.current && scrollY >= last);
      last = scrollY;
    };
    addEventListener('scroll', measure);
    return () => removeEventListener('scroll', measure);
  }, []);
  useLayoutEffect(() => {
    if (live && atEnd.current) scrollTo(0, document.body.scrollHeight);
  }, [live, content]);
}
