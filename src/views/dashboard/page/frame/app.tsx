import './frame.css';
import { useEffect, useRef, type ReactNode } from 'react';
import type { Overview } from '../../overview.ts';
import { api, bodyOf } from '../client.ts';
import { OverviewView } from '../overview/overview.tsx';
import { Empty } from '../parts/card.tsx';
import { PlanView } from '../plan/plan.tsx';
import { usePoll } from '../poll.ts';
import { useRoute, type Route } from '../route.ts';
import { useKeptScroll } from '../scroll.ts';
import { SessionView } from '../sessions/session.tsx';
import { SessionsView } from '../sessions/sessions.tsx';
import { TaskView } from '../task/task.tsx';
import { Announcements } from './announcements.tsx';
import { Header } from './header.tsx';

export function App(): ReactNode {
  const { data, problem, since } = usePoll<Overview>(() => bodyOf(api.overview.$get()));
  const overview = data && since ? withNothingRunning(data, since) : data;
  const route = useRoute();
  const main = useRef<HTMLElement>(null);
  const place = `${route.view} ${route.params.id}`;
  useKeptScroll(place);

  // A browser does this for a new page, but not for a new fragment.
  const lastPlace = useRef(place);
  useEffect(() => {
    if (place !== lastPlace.current) main.current?.focus({ preventScroll: true });
    lastPlace.current = place;
  }, [place]);

  const title = overview && titleOf(route, overview);
  useEffect(() => {
    if (title) document.title = title;
  }, [title]);

  return (
    <Announcements>
      {overview && (
        <Header overview={overview} view={route.view} stale={Boolean(problem) && data!.running && !data!.besideRun} />
      )}
      <main ref={main} tabIndex={-1} className="stack" data-view={route.view}>
        {(problem ?? overview?.unreadable) && (
          <p className="callout" data-tone="question" role="alert">
            {problem ??
              `The latest commit cannot be read, so this is the plan as it was before.\n${overview!.unreadable}`}
          </p>
        )}
        {overview && <CurrentView key={place} route={route} overview={overview} />}
      </main>
    </Announcements>
  );
}

/** Without an answer, nothing is known to run. A run that serves the page says how it ended, unless it is killed. */
function withNothingRunning(overview: Overview, since: number): Overview {
  const { running, besideRun, features } = overview;
  if (!running) return overview;
  return {
    ...overview,
    running: false,
    steps: [],
    waiting: [],
    killedAt: besideRun ? since : undefined,
    features: features.map((feature) => (feature.state === 'working' ? { ...feature, state: 'todo' } : feature)),
  };
}

function titleOf({ view, params: { id } }: Route, { name, passing, total, needsYou, features }: Overview): string {
  const subject = view === 'feature' ? features.find((feature) => feature.id === id)?.title : undefined;
  const page = subject ?? [view.charAt(0).toUpperCase() + view.slice(1), id].filter(Boolean).join(' ');
  const project = `${passing}/${total} ${name} · Pawl`;
  return `${needsYou.length > 0 ? `(${needsYou.length}) ` : ''}${view === 'overview' ? '' : `${page} · `}${project}`;
}

function CurrentView({ route: { view, params }, overview }: { route: Route; overview: Overview }): ReactNode {
  switch (view) {
    case 'overview':
      return <OverviewView overview={overview} />;
    case 'plan':
    case 'graph':
      return <PlanView view={view} params={params} overview={overview} />;
    case 'feature':
      return <TaskView id={params.id ?? ''} overview={overview} />;
    case 'sessions':
      return <SessionsView />;
    case 'session':
      return <SessionView step={params.id ?? ''} tab={params.tab} />;
    default:
      return <Empty>The dashboard has no such page.</Empty>;
  }
}
