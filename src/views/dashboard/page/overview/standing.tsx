import type { ReactNode } from 'react';
import { listed } from '../../../../system/text.ts';
import { UNCHECKED } from '../../../status/phrases.ts';
import { headlineOf, lastWordsOf, nextOf } from '../../../status/standing.ts';
import type { Overview } from '../../overview.ts';
import { SteerButton, useSteering } from '../parts/steering.tsx';
import { dayAndTime } from '../parts/time.tsx';

const COMMAND = /(?<=\b[Tt]ype: )(pawl .*?)(?= {3}|$)/m;

/** What is going on, and what to do next. */
export function Standing({ overview }: { overview: Overview }): ReactNode {
  const { killedAt, stopping, branch, pullRequest, workers, uncheckedCommit, deniedHosts } = overview;
  const { send, refusal } = useSteering();
  const lines = [
    killedAt !== undefined && `The run was killed. It was last heard of ${dayAndTime(killedAt)}. Its work is kept.`,
    lastWordsOf(overview),
    workers?.problem,
    uncheckedCommit && `${UNCHECKED} pawl verify runs them.`,
    deniedHosts.length > 0 && `The sandbox refused ${listed(deniedHosts)}. allowHosts in pawl.json allows a host.`,
    nextOf(overview),
  ].filter((text) => typeof text === 'string');
  if (lines.length === 0 && !stopping && !branch) return undefined;
  return (
    <section className="callout stack tight" data-tone={headlineOf(overview)[0]} aria-label="What next">
      {stopping && (
        <p className="cluster">
          Pawl finishes what is running, and then exits.
          <SteerButton onPress={() => send({ type: 'withdraw', message: 'stop' })}>Keep running</SteerButton>
        </p>
      )}
      {refusal}
      {lines.map((text) => (
        <p key={text}>{text.split(COMMAND).map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part))}</p>
      ))}
      {branch && (
        <p className="muted">
          On the branch <code>{branch}</code>.{' '}
          {pullRequest?.url.startsWith('https://') && (
            <a className="link" href={pullRequest.url} target="_blank" rel="noreferrer">
              Its pull request{pullRequest.behind && ', which is behind'}
            </a>
          )}
        </p>
      )}
    </section>
  );
}
