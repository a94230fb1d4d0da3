import type { ReactNode } from 'react';
import type { Overview } from '../../overview.ts';
import { Card } from '../parts/card.tsx';
import { Icon } from '../parts/icon.tsx';

/** What the person has said, and Pawl still holds. */
export function Messages({ overview: { additions, notes, running } }: { overview: Overview }): ReactNode {
  if (additions.length + notes.length === 0) return undefined;
  return (
    <Card title="From you" flush>
      <ul>
        {additions.map(({ task, text }) => (
          <li key={task} className="row">
            <Icon name="add" />
            <div className="grow">
              <p className="prose">{text}</p>
              <p className="muted small">{running ? 'With the initializer' : 'Waits for the next pawl run'}</p>
            </div>
          </li>
        ))}
        {notes.map((text, index) => (
          <li key={index} className="row">
            <Icon name="note" />
            <p className="grow prose">{text}</p>
          </li>
        ))}
      </ul>
    </Card>
  );
}
