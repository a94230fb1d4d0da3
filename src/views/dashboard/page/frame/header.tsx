import type { ReactNode } from 'react';
import type { Tone } from '../../../status/outcomes.ts';
import { headlineOf } from '../../../status/standing.ts';
import type { Overview } from '../../overview.ts';
import logo from '../logo.svg';
import { Badge } from '../parts/state.tsx';
import { hrefBackTo, type View } from '../route.ts';
import { Controls } from './controls.tsx';
import { ThemeSwitch } from './theme-switch.tsx';

const TABS: [View, string][] = [
  ['overview', 'Overview'],
  ['plan', 'Plan'],
  ['graph', 'Graph'],
  ['sessions', 'Sessions'],
];

export function Header({ overview, view, stale }: { overview: Overview; view: string; stale: boolean }): ReactNode {
  const [tone, word]: [Tone, string] = stale ? ['question', 'Out of date'] : headlineOf(overview);
  return (
    <header className="top">
      <div className="brand">
        <img src={logo} alt="Pawl" width={24} height={24} />
        <strong className="clip">{overview.name}</strong>
        <Badge tone={tone}>{word}</Badge>
      </div>
      <nav className="tabs" aria-label="Views">
        {TABS.map(([tab, name]) => (
          <a key={tab} href={hrefBackTo(tab)} aria-current={tab === view && 'page'}>
            {name}
          </a>
        ))}
      </nav>
      <div className="controls">
        <Controls overview={overview} />
        <ThemeSwitch />
      </div>
    </header>
  );
}
