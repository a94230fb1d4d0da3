import './frame.css';
import { useEffect, useRef, type ReactNode } from 'react';
import type { Overview } from '../../overview.ts';
import { api, bodyOf } from '../client.ts';
import { OverviewView } from '../overview/overview.tsx';
import { Empty } from '../parts/card.tsx';
import { PlanView } from '../plan/plan.tsx';
import { usePoll } from '../poll.ts';
import { useRoute, type Route } from '../route.ts';
import { SessionView } from '../sessions/session.tsx';
import { SessionsView } from '../sessions/sessions.tsx';
import { TaskView } from '../task/task.tsx';
import { Announcements } from './announcements.tsx';
import { Header } from './header.tsx';

export function App(): ReactNode {
  const { data: overview, problem } = usePoll<Overview>(() => bodyOf(api.overview.$get()));
  const route = useRoute();
  const main = useRef<HTMLElement>(null);
  const place = `${route.view} ${route.params.id}`;

  // A browser does this for a new page, but not for a new fragment.
  const lastPlace = useRef(place);
  useEffect(() => {
    if (place === lastPlace.current) return;
    lastPlace.current = place;
    main.current?.focus();
    scrollTo(0, 0);
  }, [place]);

  useEffect(() => {
    if (!overview) return;
    const { name, passing, total, needsYou } = overview;
    document.title = `${needsYou.length > 0 ? `(${needsYou.length}) ` : ''}${passing}/${total} ${name} · Pawl`;
  }, [overview]);

  return (
    <Announcements>
      {overview && <Header overview={overview} view={route.view} stale={Boolean(problem)} />}
      <main ref={main} tabIndex={-1} className="stack" data-view={route.view}>
        {problem && (
          <p className="callout" data-tone="question" role="alert">
            {problem}
          </p>
        )}
        {overview && <CurrentView key={place} route={route} overview={overview} />}
      </main>
    </Announcements>
  );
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
      return <SessionsView overview={overview} />;
    case 'session':
      return <SessionView step={params.id ?? ''} tab={params.tab} overview={overview} />;
    default:
      return <Empty>The dashboard has no such page.</Empty>;
  }
}
