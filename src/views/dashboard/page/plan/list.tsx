import { useDeferredValue, type ReactNode } from 'react';
import { count, dollars, listed } from '../../../../system/text.ts';
import type { FeatureRow } from '../../overview.ts';
import { Mark, STATE_NAMES } from '../parts/state.tsx';
import { hrefOf } from '../route.ts';

/** The rows that fill a screen are painted before the rest are made. */
const FIRST_ROWS = 50;

export function FeatureList({ features, withCost }: { features: FeatureRow[]; withCost: boolean }): ReactNode {
  const rows = useDeferredValue(Infinity, FIRST_ROWS);
  return (
    <ul className="card features" aria-label="Features">
      {features.slice(0, rows).map((feature) => (
        <li key={feature.id}>
          <a className="row" href={hrefOf('feature', { id: feature.id })}>
            <Mark tone={feature.state} label={STATE_NAMES[feature.state]} />
            <span className="grow">
              <bdi>{feature.title}</bdi> <code className="muted">{feature.id}</code>
            </span>
            <span className="remark muted small">{remarkOn(feature)}</span>
            <span className="sessions figure muted small wide-only">
              {feature.sessions > 0 && count(feature.sessions, 'session')}
            </span>
            {withCost && <span className="cost figure small">{feature.cost > 0 && dollars(feature.cost)}</span>}
          </a>
        </li>
      ))}
    </ul>
  );
}

function remarkOn({ waitsFor, proof, flaky, judged }: FeatureRow): string {
  const remarks = [
    waitsFor && `waits for ${listed(waitsFor, 2)}`,
    proof?.against === 'blank' && 'weaker proof',
    judged && 'partly judged',
    flaky && 'flaky',
  ];
  return remarks.filter(Boolean).join(' · ');
}
