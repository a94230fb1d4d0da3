import type { ReactNode } from 'react';
import type { FeatureRow } from '../../overview.ts';
import { Card } from '../parts/card.tsx';
import { useFirst } from '../parts/more.tsx';
import { Mark, STATE_NAMES, stuckFirst } from '../parts/state.tsx';
import { hrefOf } from '../route.ts';

const FIRST_NEIGHBOURS = 6;

export function Dependencies({ row, features }: { row: FeatureRow; features: FeatureRow[] }): ReactNode {
  const needed = stuckFirst(features.filter(({ id }) => row.dependsOn.includes(id)));
  const dependents = features.filter(({ dependsOn }) => dependsOn.includes(row.id));
  const [neighbours, more] = useFirst([...needed, ...dependents], FIRST_NEIGHBOURS);
  if (neighbours.length === 0) return undefined;
  const graph = (
    <a className="link" href={hrefOf('graph', { around: row.id })}>
      See in the graph
    </a>
  );
  return (
    <Card title="Dependencies" aside={graph} flush>
      <ul>
        {neighbours.map(({ id, title, state }, index) => (
          <li key={id}>
            <a className="row" href={hrefOf('feature', { id })}>
              <Mark tone={state} label={STATE_NAMES[state]} />
              <span className="grow clip">{title}</span>
              <span className="muted small">{index < needed.length ? 'comes first' : 'needs this'}</span>
            </a>
          </li>
        ))}
        {more}
      </ul>
    </Card>
  );
}
