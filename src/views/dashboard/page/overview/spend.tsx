import type { ReactNode } from 'react';
import { dollars } from '../../../../system/text.ts';
import type { Overview } from '../../overview.ts';
import { Card } from '../parts/card.tsx';
import { hrefOf } from '../route.ts';

interface Bar {
  label: string;
  cost: number;
  href?: string;
}

export function Spend({ overview: { spent, spentByRole, costliest, run } }: { overview: Overview }): ReactNode {
  const roles = Object.entries(spentByRole).map(([label, cost]) => ({ label, cost }));
  const features = costliest.map(({ id, title, cost }) => ({ label: title, cost, href: hrefOf('feature', { id }) }));
  return (
    <Card title="Spend" aside={run.billing.join(', ')}>
      {spent > 0 ? (
        <>
          <Bars title="By role" bars={roles.sort((a, b) => b.cost - a.cost)} />
          <Bars title="Costliest features" bars={features} />
        </>
      ) : (
        <p className="muted">No session has reported a cost.</p>
      )}
    </Card>
  );
}

/** The first bar is the longest. */
function Bars({ title, bars }: { title: string; bars: Bar[] }): ReactNode {
  return (
    <div className="bars">
      <h3>{title}</h3>
      <ul>
        {bars.map(({ label, cost, href }) => (
          <li key={href ?? label}>
            <a className="clip" href={href}>
              {label}
            </a>
            <div className="bar" style={{ width: `${(100 * cost) / bars[0]!.cost}%` }} />
            <span className="figure">{dollars(cost)}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
