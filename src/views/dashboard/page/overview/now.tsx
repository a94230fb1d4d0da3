import type { ReactNode } from 'react';
import { titleOf } from '../../../../model/chores.ts';
import type { StepKind } from '../../../../model/events.ts';
import { count, listed } from '../../../../system/text.ts';
import { CHECKING } from '../../../status/phrases.ts';
import type { Overview } from '../../overview.ts';
import { Card, Empty } from '../parts/card.tsx';
import { Mark } from '../parts/state.tsx';
import { Since, When } from '../parts/time.tsx';
import { hrefOf } from '../route.ts';

const LATEST_ARRIVALS = 5;

export function Now({ overview }: { overview: Overview }): ReactNode {
  const { steps, waiting, arriving, workers, features } = overview;
  const title = (task: string): string =>
    titleOf(
      task,
      features.find(({ id }) => id === task),
    );
  return (
    <Card title="Running now" aside={workers && count(workers.machines.length, 'worker')} flush>
      {steps.length + waiting.length === 0 && <Empty>Between steps.</Empty>}
      <ul>
        {waiting.map(({ until, reason }) => (
          <li key={reason} className="row">
            <Mark tone="skipped" />
            <div className="grow">
              <strong>
                Waiting until <When at={until} />
              </strong>
              <div className="muted small">{reason}</div>
            </div>
          </li>
        ))}
        {steps.map(({ step, kind, tasks, startedAt, activity, machine }) => (
          <li key={step}>
            <a className="row" href={hrefOfStep(step, kind, tasks)}>
              <Mark tone="working" />
              <div className="grow">
                <div className="clip">{listed(tasks.map(title), 2) || 'The branch'}</div>
                <div className="clip muted small">
                  {[kind, machine, activity ?? CHECKING[kind]].filter(Boolean).join(' · ')}
                </div>
              </div>
              <span className="muted small">
                <Since at={startedAt} />
              </span>
            </a>
          </li>
        ))}
        {arriving.length > 0 && <li className="row muted small">{count(arriving.length, 'feature')} planned so far</li>}
        {arriving.slice(-LATEST_ARRIVALS).map(({ id, title }) => (
          <li key={id} className="row">
            <Mark tone="todo" />
            <span className="clip">{title}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function hrefOfStep(step: string, kind: StepKind, [task]: string[]): string {
  if (!CHECKING[kind]) return hrefOf('session', { id: step });
  return task ? hrefOf('feature', { id: task }) : hrefOf('plan', { state: 'passing' });
}
