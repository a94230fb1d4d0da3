import './task.css';
import type { ReactNode } from 'react';
import { count } from '../../../../system/text.ts';
import { costOf } from '../../../status/history.ts';
import type { FeatureRow, Overview } from '../../overview.ts';
import type { TaskDetail } from '../../task.ts';
import { api, bodyOf } from '../client.ts';
import { Card, Empty } from '../parts/card.tsx';
import { Changes, Listing } from '../parts/diff.tsx';
import { Evidence } from '../parts/evidence.tsx';
import { RequestItem } from '../parts/request.tsx';
import { Badge, STATE_NAMES } from '../parts/state.tsx';
import { SteerButton, useSteering } from '../parts/steering.tsx';
import { usePoll } from '../poll.ts';
import { Attempts } from './attempts.tsx';
import { Criteria } from './criteria.tsx';
import { Dependencies } from './dependencies.tsx';
import { Proof } from './proof.tsx';

const AUTHORS = { tester: 'by a tester', draft: 'by a tester, not landed', person: 'yours' };

export function TaskView({ id, overview }: { id: string; overview: Overview }): ReactNode {
  const { data: task, problem } = usePoll<TaskDetail>(() => bodyOf(api.task.$get({ query: { id } })));
  if (!task) return problem && <Empty>{problem}</Empty>;

  const { check, commits, landing, passedAt, note } = task;
  const row = overview.features.find((feature) => feature.id === id);
  const request = overview.needsYou.find((one) => one.task === id);
  return (
    <>
      <Heading id={id} task={task} row={row} />
      {request && (
        <Card title="Needs you" flush>
          <ul>
            <RequestItem request={request} />
          </ul>
        </Card>
      )}
      {row && <Criteria task={task} row={row} />}
      <div className="columns">
        <div className="stack">
          {row && <Proof task={task} row={row} />}
          <Attempts task={task} overview={overview} />
          {row && <Dependencies row={row} features={overview.features} />}
        </div>
        <div className="stack">
          {passedAt && landing && landing.evidence.length > 0 && !task.seen?.pictures.length && (
            <Card title="Screenshots" aside="from the gate">
              <Evidence names={landing.evidence} when="as its check passed" />
            </Card>
          )}
          {check && (
            <Card title="Check" aside={`${check.path} · ${AUTHORS[check.author]}`} flush>
              <Listing source={check.source} />
            </Card>
          )}
          {note && (
            <Card title="The coder's note">
              <p className="prose">{note}</p>
            </Card>
          )}
        </div>
      </div>
      {commits.map((commit) => (
        <Changes
          key={commit}
          title={commits.length > 1 ? `Changes in ${commit.slice(0, 7)}` : undefined}
          load={() => bodyOf(api.task.diff.$get({ query: { id, commit } }))}
        />
      ))}
      {commits.length === 0 && row?.state === 'passing' && (
        <Empty>The commit that landed it is not recorded here.</Empty>
      )}
    </>
  );
}

function Heading({ id, task, row }: { id: string; task: TaskDetail; row?: FeatureRow }): ReactNode {
  const { send, refusal } = useSteering();
  const description = task.description || task.request;
  return (
    <div className="stack tight">
      <h1>{task.title}</h1>
      <div className="cluster muted small">
        {row && <Badge tone={row.state}>{STATE_NAMES[row.state]}</Badge>}
        {row?.proof?.against === 'blank' && <Badge tone="claimed">Weaker proof</Badge>}
        <span className="grow">
          <code>{id}</code> · {count(task.sessions.length, 'session')}{' '}
          {task.sessions.some(({ cost, costUnknown }) => cost > 0 || costUnknown) && `· cost ${costOf(task.sessions)}`}
        </span>
        {row?.state === 'skipped' && <SteerButton onPress={() => send({ type: 'retry', task: id })}>Retry</SteerButton>}
        {row && ['todo', 'working', 'claimed'].includes(row.state) && (
          <SteerButton onPress={() => send({ type: 'skip', task: id })}>Skip</SteerButton>
        )}
      </div>
      {description && <p className="prose">{description}</p>}
      {refusal}
    </div>
  );
}
