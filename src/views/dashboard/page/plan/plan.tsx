import './plan.css';
import { useLayoutEffect, useRef, type ReactNode } from 'react';
import type { FeatureRow, Overview } from '../../overview.ts';
import { Empty } from '../parts/card.tsx';
import { Mark, STATE_NAMES, tally } from '../parts/state.tsx';
import { replaceRoute, type Params } from '../route.ts';
import { Awaited } from './awaited.tsx';
import { Graph } from './graph.tsx';
import { lineageOf } from './lineage.ts';
import { FeatureList } from './list.tsx';

interface Props {
  view: 'plan' | 'graph';
  params: Params;
  overview: Overview;
}

export function PlanView({ view, params, overview }: Props): ReactNode {
  const { q = '', state, around } = params;
  const change = (changes: Params): void => replaceRoute(view, { ...params, ...changes });
  const lineage = around ? lineageOf(overview.features, around) : undefined;
  const features = overview.features.filter(({ id }) => lineage?.has(id) ?? true);
  const matches = features.filter((feature) => (!state || feature.state === state) && mentions(feature, q));
  return (
    <>
      <h1 className="unseen">{view === 'plan' ? 'Plan' : 'Dependency graph'}</h1>
      <search className="cluster filters">
        <SearchField value={q} onChange={(text) => change({ q: text })} />
        <button aria-pressed={!state} onClick={() => change({ state: undefined })}>
          All <span className="muted">{features.length}</span>
        </button>
        {tally(features).map(([one, amount]) => (
          <button key={one} aria-pressed={one === state} onClick={() => change({ state: one })}>
            <Mark tone={one} /> {STATE_NAMES[one]} <span className="muted">{amount}</span>
          </button>
        ))}
        {around && <button onClick={() => change({ around: undefined })}>Show the whole plan</button>}
        <span className="muted small" aria-live="polite">
          {(q || state) && `${matches.length} of ${features.length}`}
        </span>
      </search>
      {around && <Awaited id={around} features={features} />}
      {matches.length === 0 ? (
        <Empty>{overview.total === 0 ? 'There is no plan yet.' : 'No feature matches.'}</Empty>
      ) : view === 'plan' ? (
        <FeatureList features={matches} withCost={overview.spent > 0} />
      ) : (
        <Graph key={around} features={features} matches={matches} around={around} />
      )}
    </>
  );
}

function mentions({ id, title }: FeatureRow, query: string): boolean {
  const text = folded(`${id} ${title}`);
  return folded(query)
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** Without case or accents. */
function folded(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
}

function SearchField({ value, onChange }: { value: string; onChange: (text: string) => void }): ReactNode {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    const focusOnSlash = (event: KeyboardEvent): void => {
      if (event.key !== '/' || (event.target as Element).matches('input, textarea')) return;
      event.preventDefault();
      field.current?.focus();
    };
    addEventListener('keydown', focusOnSlash);
    return () => removeEventListener('keydown', focusOnSlash);
  }, []);
  return (
    <input
      ref={field}
      type="search"
      aria-label="Search the plan"
      aria-keyshortcuts="/"
      placeholder="Search by title or id ( / )"
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}
