import type { ReactNode } from 'react';
import type { Outcome } from '../../../../model/events.ts';
import type { Overview } from '../../overview.ts';
import logo from '../logo.svg';
import { Badge, type Tone } from '../parts/state.tsx';
import { hrefOf, type View } from '../route.ts';
import { Controls } from './controls.tsx';
import { ThemeSwitch } from './theme-switch.tsx';

const TABS: [View, string][] = [
  ['overview', 'Overview'],
  ['plan', 'Plan'],
  ['graph', 'Graph'],
  ['sessions', 'Sessions'],
];

const ENDINGS: Record<Outcome, [Tone, string]> = {
  done: ['passing', 'Done'],
  planned: ['todo', 'Planned'],
  blocked: ['question', 'Needs you'],
  'needs-you': ['question', 'Needs you'],
  'same-failure': ['blocked', 'Stuck'],
  stopped: ['skipped', 'Stopped'],
  interrupted: ['skipped', 'Interrupted'],
  'out-of-budget': ['skipped', 'Out of budget'],
  'out-of-iterations': ['skipped', 'Out of iterations'],
};

export function Header({ overview, view, stale }: { overview: Overview; view: string; stale: boolean }): ReactNode {
  const [tone, word]: [Tone, string] = stale ? ['question', 'Out of date'] : resolveTask(overview);
  return (
    <header className="top">
      <div className="brand">
        <img src={logo} alt="Pawl" width={24} height={24} />
        <strong className="clip">{overview.name}</strong>
        <Badge tone={tone}>{word}</Badge>
      </div>
      <nav className="tabs" aria-label="Views">
        {TABS.map(([tab, name]) => (
          <a key={tab} href={hrefOf(tab)} aria-current={tab === view && 'page'}>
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

function resolveTask({ running, run, waiting, lastRun }: Overview): [Tone, string] {
  if (running) return ['working', run.stopping ? 'Stopping' : waiting.length > 0 ? 'Waiting' : 'Running'];
  return lastRun ? ENDINGS[lastRun.outcome] : ['todo', 'Not running'];
}
