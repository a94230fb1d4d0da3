import type { ReactNode } from 'react';
import { REVISIONS } from '../../../../api/proof-words.ts';
import { nameOf } from '../../../../model/chores.ts';
import type { FeatureRow } from '../../overview.ts';
import type { TaskDetail } from '../../task.ts';
import { Card } from '../parts/card.tsx';
import { When } from '../parts/time.tsx';
import { Moment, Output } from './moment.tsx';

export function Proof({ task, row }: { task: TaskDetail; row: FeatureRow }): ReactNode {
  const { check, landing, seen, passedAt, lacksFailedAt } = task;
  const proof = row.state === 'passing' || check?.author !== 'draft' ? row.proof : task.proof?.proof;
  const output = seen?.output && <Output text={seen.output} />;
  return (
    <Card title="Proof" aside={row.flaky && 'Its check has failed at random'}>
      <ol>
        {proof?.against === 'before' && (
          <Moment
            tone="blocked"
            title={<>Failed at {short(proof.commit)}</>}
            remark={`before the work${lacksFailedAt ? ', in a commit that this history lacks' : ''}`}
          >
            {output}
          </Moment>
        )}
        {proof?.against === 'blank' && (
          <Moment tone="blocked" title="Failed against a blank app" remark="a weaker proof">
            <p className="muted">It was not seen to fail on the commit before the work.</p>
            {output}
          </Moment>
        )}
        {!proof && check?.author === 'person' && (
          <Moment tone="skipped" title="You wrote the check" remark="so it is trusted as it is" />
        )}
        {row.revisions?.map(({ kind, task: by, text }, index) => (
          <Moment key={index} tone="question" title={REVISIONS[kind]} remark={`for ${nameOf(by)}`}>
            {text && <p className="prose">{text}</p>}
          </Moment>
        ))}
        {row.state === 'done' ? (
          <Moment tone="done" title="Done, and not proven" remark="a chore lands on the existing checks" />
        ) : row.state === 'passing' ? (
          <Moment
            tone="passing"
            title={passedAt ? <>Passed at {short(passedAt)}</> : 'Pawl saw this check pass'}
            remark={passedAt ? <When at={landing!.at} /> : 'its proof in the tree says so'}
          />
        ) : (
          <Moment
            tone={row.state === 'claimed' ? 'claimed' : 'todo'}
            title={row.state === 'claimed' ? 'Marked done elsewhere' : 'Not proven yet'}
            remark={row.reworded ? 'its criteria have been reworded' : !check && 'it has no check'}
          />
        )}
      </ol>
    </Card>
  );
}

function short(commit: string): ReactNode {
  return <code title={commit}>{commit.slice(0, 7)}</code>;
}
