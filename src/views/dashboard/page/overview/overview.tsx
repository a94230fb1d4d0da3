import './overview.css';
import type { ReactNode } from 'react';
import { count } from '../../../../system/text.ts';
import type { Overview } from '../../overview.ts';
import { Card } from '../parts/card.tsx';
import { useFirst } from '../parts/more.tsx';
import { RequestItem } from '../parts/request.tsx';
import { BurnUp } from './burn-up.tsx';
import { Figures } from './figures.tsx';
import { Landings } from './landings.tsx';
import { Messages } from './messages.tsx';
import { Now } from './now.tsx';
import { Spend } from './spend.tsx';
import { Standing } from './standing.tsx';

const FIRST_REQUESTS = 4;

export function OverviewView({ overview }: { overview: Overview }): ReactNode {
  const { needsYou, running } = overview;
  const [requests, more] = useFirst(needsYou, FIRST_REQUESTS);
  return (
    <>
      <h1 className="unseen">Overview</h1>
      <Figures overview={overview} />
      <Standing overview={overview} />
      {needsYou.length > 0 && (
        <Card title="Needs you" aside={running ? count(needsYou.length, 'item') : 'Then type: pawl run'} flush>
          <ul>
            {requests.map((request) => (
              <RequestItem key={request.task} request={request} />
            ))}
            {more}
          </ul>
        </Card>
      )}
      <div className="columns">
        <div className="stack">
          {running && <Now overview={overview} />}
          <Landings overview={overview} />
          <Messages overview={overview} />
        </div>
        <div className="stack">
          <BurnUp overview={overview} />
          <Spend overview={overview} />
        </div>
      </div>
    </>
  );
}
