import './sessions.css';
import type { ReactNode } from 'react';
import { endingOf } from '../../../status/outcomes.ts';
import type { TitledSession } from '../../sessions.ts';
import { api, bodyOf } from '../client.ts';
import { Empty } from '../parts/card.tsx';
import { Changes } from '../parts/diff.tsx';
import { Badge } from '../parts/state.tsx';
import { When } from '../parts/time.tsx';
import { usePoll } from '../poll.ts';
import { hrefOf } from '../route.ts';
import { Dropped, Facts, nameOf } from './facts.tsx';
import { Transcript } from './transcript.tsx';

export function SessionView({ step, tab }: { step: string; tab?: string }): ReactNode {
  const query = { id: step };
  const { data: session, problem } = usePoll<TitledSession>(() => bodyOf(api.session.$get({ query })));
  if (!session) return problem && <Empty>{problem}</Empty>;

  const running = session.live && !session.endedAt;
  const { tone, word, reason } = endingOf(session, session.live);
  const changes = tab === 'changes' && !running;
  return (
    <>
      <div className="stack tight">
        <h1>
          <span className="muted">{nameOf(session)} · </span>
          <a href={hrefOf('feature', { id: session.task })}>
            <bdi>{session.title}</bdi>
          </a>
        </h1>
        <div className="cluster muted small">
          <Badge tone={tone}>{word}</Badge>
          <span>
            <When at={session.startedAt} /> · <Facts session={session} live={session.live} /> · {session.agent}
            {session.machine && ` on ${session.machine}`}
          </span>
        </div>
        {reason && (
          <p className="callout" data-tone={tone}>
            {reason}
          </p>
        )}
      </div>
      <nav className="tabs" aria-label="Session">
        <a href={hrefOf('session', query)} aria-current={!changes && 'page'}>
          Transcript
        </a>
        {!running && (
          <a href={hrefOf('session', { ...query, tab: 'changes' })} aria-current={changes && 'page'}>
            Changes
          </a>
        )}
        <a href={hrefOf('feature', { id: session.task })}>All attempts</a>
      </nav>
      {changes ? (
        <>
          <Dropped session={session} />
          <Changes load={() => bodyOf(api.session.diff.$get({ query }))} dropped={session.dropped} />
        </>
      ) : (
        <Transcript session={session} running={running} />
      )}
    </>
  );
}
