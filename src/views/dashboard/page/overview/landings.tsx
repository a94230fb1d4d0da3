import type { ReactNode } from 'react';
import type { Overview } from '../../overview.ts';
import { Card, Empty } from '../parts/card.tsx';
import { isScreenshot, Picture } from '../parts/evidence.tsx';
import { useFirst } from '../parts/more.tsx';
import { Mark } from '../parts/state.tsx';
import { When } from '../parts/time.tsx';
import { hrefOf } from '../route.ts';

const FIRST_LANDINGS = 8;

export function Landings({ overview }: { overview: Overview }): ReactNode {
  const [landings, more] = useFirst(overview.landings, FIRST_LANDINGS);
  return (
    <Card title="Latest landings" flush>
      {landings.length === 0 && <Empty>No feature has landed here yet.</Empty>}
      <ul>
        {landings.map(({ task, title, commit, at, evidence, reopened }) => {
          const screenshot = evidence.findLast(isScreenshot);
          return (
            <li key={`${commit} ${task}`}>
              <a className="row" href={hrefOf('feature', { id: task })}>
                <Mark tone={reopened ? 'question' : 'passing'} />
                <div className="grow">
                  <div className="clip">{title}</div>
                  <div className="clip muted small">
                    <When at={at} /> · <code>{commit.slice(0, 7)}</code> · <code>{task}</code>
                    {reopened && ' · reopened since'}
                  </div>
                </div>
                {screenshot && <Picture name={screenshot} alt="" className="thumbnail" />}
              </a>
            </li>
          );
        })}
        {more}
      </ul>
    </Card>
  );
}
