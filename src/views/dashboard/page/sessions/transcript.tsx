import { useEffect, useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import { joinOutput } from '../../../status/transcript.ts';
import type { TranscriptPiece } from '../../sessions.ts';
import { api, bodyOf } from '../client.ts';
import { Empty } from '../parts/card.tsx';
import { Mark } from '../parts/state.tsx';
import { usePoll } from '../poll.ts';
import { Entry } from './entry.tsx';

const LATEST_ENTRIES = 500;
const NEAR_END_PX = 80;

export function Transcript({ step, running }: { step: string; running: boolean }): ReactNode {
  const { data } = usePoll<TranscriptPiece>((last) => readOn(step, last));
  const [all, setAll] = useState(false);
  useStayAtEnd(running, data);
  if (!data) return undefined;

  const { entries } = data;
  if (entries.length === 0 && !running) return <Empty>No agent was started in this session.</Empty>;
  const hidden = all ? 0 : Math.max(0, entries.length - LATEST_ENTRIES);
  return (
    <section className="card transcript stack tight" aria-label="Transcript">
      {hidden > 0 && <button onClick={() => setAll(true)}>Show {hidden} earlier</button>}
      {entries.slice(hidden).map((entry, index) => (
        <Entry key={hidden + index} entry={entry} />
      ))}
      {running && (
        <p className="cluster muted small">
          <Mark tone="working" /> Live
        </p>
      )}
    </section>
  );
}

async function readOn(step: string, last?: TranscriptPiece): Promise<TranscriptPiece> {
  const query = { id: step, offset: String(last?.offset ?? 0) };
  const { entries, offset } = await bodyOf(api.session.transcript.$get({ query }));
  return offset === last?.offset ? last : { entries: joinOutput([...(last?.entries ?? []), ...entries]), offset };
}

/** Follows new content as a terminal does, unless the reader has scrolled up. */
function useStayAtEnd(live: boolean, content: unknown): void {
  const atEnd = useRef(true);
  useEffect(() => {
    const measure = (): void => {
      atEnd.current = scrollY + innerHeight > document.body.scrollHeight - NEAR_END_PX;
    };
    addEventListener('scroll', measure);
    return () => removeEventListener('scroll', measure);
  }, []);
  useLayoutEffect(() => {
    if (live && atEnd.current) scrollTo(0, document.body.scrollHeight);
  }, [live, content]);
}
