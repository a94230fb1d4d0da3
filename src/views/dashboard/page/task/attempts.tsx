import type { ReactNode } from 'react';
import type { Setback } from '../../../../model/task/parts.ts';
import type { SessionRecord } from '../../../status/history.ts';
import { endingOf } from '../../../status/outcomes.ts';
import type { Overview } from '../../overview.ts';
import type { TaskDetail } from '../../task.ts';
import { Card } from '../parts/card.tsx';
import { Evidence } from '../parts/evidence.tsx';
import { When } from '../parts/time.tsx';
import { hrefOf } from '../route.ts';
import { Dropped, Facts, nameOf } from '../sessions/facts.tsx';
import { Moment, Output } from './moment.tsx';

export function Attempts({ task, overview }: { task: TaskDetail; overview: Overview }): ReactNode {
  const sessions = task.sessions.map((session) => ({
    at: session.startedAt,
    moment: <Attempt key={session.step} session={session} live={overview.running} />,
  }));
  const reopenings = task.reopenings.map(({ at, setback }) => ({
    at,
    moment: (
      <Moment key={at} tone="question" title="Reopened" remark={<When at={at} />}>
        <p>{setback.summary}</p>
        <Failure setback={setback} />
      </Moment>
    ),
  }));
  const moments = [...sessions, ...reopenings].sort((a, b) => a.at - b.at).map(({ moment }) => moment);
  return (
    <Card title="Attempts">
      {moments.length > 0 ? <ol>{moments}</ol> : <p className="muted">No session has worked on it here.</p>}
    </Card>
  );
}

function Attempt({ session, live }: { session: SessionRecord; live: boolean }): ReactNode {
  const { step, outcome } = session;
  const { tone, word, reason } = endingOf(session, live);
  return (
    <Moment
      tone={tone}
      title={`${nameOf(session)}: ${word.toLowerCase()}`}
      remark={
        <>
          <Facts session={session} live={live} /> ·{' '}
          <a className="link" href={hrefOf('session', { id: step })}>
            Transcript
          </a>
        </>
      }
    >
      {reason && <p className="prose">{reason}</p>}
      <Dropped session={session} />
      {outcome?.kind === 'turned-back' && <Failure setback={outcome.setback} />}
    </Moment>
  );
}

function Failure({ setback: { summary, detail, evidence = [] } }: { setback: Setback }): ReactNode {
  return (
    <>
      {detail && detail !== summary && <Output text={detail} />}
      <Evidence names={evidence} when="as the check failed" />
    </>
  );
}
