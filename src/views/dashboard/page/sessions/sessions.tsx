import type { ReactNode } from 'react';
import { endingOf } from '../../../status/outcomes.ts';
import type { SessionList } from '../../sessions.ts';
import { api, bodyOf } from '../client.ts';
import { Empty } from '../parts/card.tsx';
import { Mark } from '../parts/state.tsx';
import { When } from '../parts/time.tsx';
import { usePoll } from '../poll.ts';
import { hrefOf } from '../route.ts';
import { Facts, nameOf } from './facts.tsx';

export function SessionsView(): ReactNode {
  const { data } = usePoll<SessionList>(() => bodyOf(api.sessions.$get()));
  if (!data) return undefined;
  const { sessions, total } = data;
  return (
    <>
      <h1 className="unseen">Sessions</h1>
      {total === 0 ? (
        <Empty>There has been no session here yet.</Empty>
      ) : (
        <ul className="card" aria-label="Sessions, the latest first">
          {sessions.map((session) => {
            const { tone, word, reason } = endingOf(session, session.live);
            return (
              <li key={session.step}>
                <a className="row" href={hrefOf('session', { id: session.step })}>
                  <Mark tone={tone} />
                  <div className="grow">
                    <div className="clip">{session.title}</div>
                    <div className="clip muted small">
                      {[nameOf(session), word, reason].filter(Boolean).join(' · ')}
                    </div>
                  </div>
                  <div className="session-facts muted small">
                    <When at={session.startedAt} />
                    <Facts session={session} live={session.live} />
                  </div>
                </a>
              </li>
            );
          })}
        </ul>
      )}
      {total > sessions.length && (
        <Empty>
          These are the latest {sessions.length} of {total}. A feature's page has all of its own.
        </Empty>
      )}
    </>
  );
}
