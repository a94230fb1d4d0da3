import type { ReactNode } from 'react';
import type { FeatureRow } from '../../overview.ts';
import { Card } from '../parts/card.tsx';
import { useFirst } from '../parts/more.tsx';
import { Mark, STATE_NAMES, stuckFirst } from '../parts/state.tsx';
import { hrefOf } from '../route.ts';

const FIRST_AWAITED = 12;

/** All that a feature waits on, however indirectly, since the graph may have it off screen. */
export function Awaited({ id, features }: { id: string; features: FeatureRow[] }): ReactNode {
  const byId = new Map(features.map((feature) => [feature.id, feature]));
  const ids = new Set(byId.get(id)?.waitsFor);
  for (const one of ids) for (const further of byId.get(one)?.waitsFor ?? []) ids.add(further);
  const [awaited, more] = useFirst(stuckFirst(features.filter((feature) => ids.has(feature.id))), FIRST_AWAITED);
  if (awaited.length === 0) return undefined;
  return (
    <Card title="It waits on">
      <ul className="cluster awaited">
        {awaited.map((feature) => (
          <li key={feature.id}>
            <a className="button" href={hrefOf('feature', { id: feature.id })} title={feature.title}>
              <Mark tone={feature.state} label={STATE_NAMES[feature.state]} /> {feature.id}
            </a>
          </li>
        ))}
        {more}
      </ul>
    </Card>
  );
}
