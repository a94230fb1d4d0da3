import type { ReactNode } from 'react';
import type { Setback } from '../../../../model/task/parts.ts';
import { leftOutPhrases } from '../../../../protocol/left-out.ts';
import { listed } from '../../../../system/text.ts';
import type { SessionRecord } from '../../../status/history.ts';
import type { Overview } from '../../overview.ts';
import type { TaskDetail } from '../../task.ts';
import { Card } from '../parts/card.tsx';
import { Evidence } from '../parts/evidence.tsx';
import { When } from '../parts/time.tsx';
import { hrefOf } from '../route.ts';
import { endingOf, Facts, isRunning, nameOf } from '../sessions/facts.tsx';
import { Moment, Output } from './moment.tsx';

export function Attempts({ task, overview }: { task: TaskDetail; overview: Overview }): ReactNode {
  const sessions = task.sessions.map((session) => ({
    at: session.startedAt,
    moment: <Attempt key={session.step} session={session} running={isRunning(session, overview)} />,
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

function Attempt({ session, running }: { session: SessionRecord; running: boolean }): ReactNode {
  const { step, outcome, dropped, leftOut } = session;
  const { tone, word, reason } = endingOf(session, running);
  return (
    <Moment
      tone={tone}
      title={`${nameOf(session)}: ${word.toLowerCase()}`}
      remark={
        <>
          <Facts session={session} running={running} /> ·{' '}
          <a className="link" href={hrefOf('session', { id: step })}>
            Transcript
          </a>
        </>
      }
    >
      {reason && <p className="prose">{reason}</p>}
      {dropped.length > 0 && (
        <p className="muted">
          Pawl dropped its changes to {leftOut ? leftOutPhrases(leftOut).join(' ') : `${listed(dropped)}.`}
        </p>
      )}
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
