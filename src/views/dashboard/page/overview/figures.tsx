import type { ReactNode } from 'react';
import { remainingOf } from '../../../../model/projection.ts';
import { formatDuration } from '../../../../system/duration.ts';
import { costText, count, dollars } from '../../../../system/text.ts';
import { timeLeft } from '../../../status/eta.ts';
import { headlineOf } from '../../../status/standing.ts';
import type { Overview } from '../../overview.ts';
import { STATE_NAMES, tally } from '../parts/state.tsx';
import { dayAndTime, useNow } from '../parts/time.tsx';
import { hrefOf } from '../route.ts';

const MINUTE = 60_000;

export function Figures({ overview }: { overview: Overview }): ReactNode {
  const { passing, total, features, spent, unknownCosts, projected, run } = overview;
  const states = tally(features);
  const weak = features.filter(({ proof }) => proof?.against === 'blank').length;
  const budget = run.limits?.budget;
  return (
    <section className="card figures" aria-label="In short">
      <div>
        <h2>Proven</h2>
        <p className="large">
          {passing}{' '}
          <span>
            of {count(total, 'feature')}
            {weak > 0 && `, ${weak} with a weaker proof`}
          </span>
        </p>
        <div className="meter" aria-hidden>
          {states.map(([state, amount]) => (
            <span key={state} data-tone={state} style={{ flexGrow: amount }} />
          ))}
        </div>
        <p className="cluster legend">
          {states.map(([state, amount]) => (
            <a key={state} data-tone={state} href={hrefOf('plan', { state })}>
              {amount} {STATE_NAMES[state].toLowerCase()}
            </a>
          ))}
        </p>
      </div>
      <div>
        <h2>Spent</h2>
        <p className="large">{costText(spent, unknownCosts > 0)}</p>
        {budget !== undefined && (
          <p>
            {costText(run.spent, run.unknownCosts > 0)} of this run's {dollars(budget)}
          </p>
        )}
        {projected && <p>About {dollars(projected.usd)} for the whole run</p>}
        {spent > 0 && passing > 0 && unknownCosts === 0 && <p>{dollars(spent / passing)} a proven feature</p>}
        {unknownCosts > 0 && <p>{count(unknownCosts, 'session')} with no known price</p>}
      </div>
      <TimeLeft overview={overview} />
    </section>
  );
}

function TimeLeft({ overview }: { overview: Overview }): ReactNode {
  const [figure, remark] = outlook(overview, useNow());
  return (
    <div>
      <h2>Time left</h2>
      <p className="large">{figure}</p>
      <p>{remark}</p>
    </div>
  );
}

function outlook(overview: Overview, now: number): [figure: string, remark: string] {
  const { running, lastRun, features, pace } = overview;
  if (lastRun) return [headlineOf(overview)[1] === 'Done' ? 'None' : '–', `Ended ${dayAndTime(lastRun.at)}`];
  if (!running) return ['–', 'Not running'];
  const left = timeLeft(pace, remainingOf(features), now);
  if (left === undefined) return ['–', 'No estimate yet'];
  return [`~${formatDuration(Math.ceil(left / MINUTE) * MINUTE)}`, `Until about ${dayAndTime(now + left)}`];
}
