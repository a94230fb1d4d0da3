import type { ReactNode } from 'react';
import { groundsOf, NOT_SPLIT } from '../../../../api/proof-words.ts';
import type { FeatureRow } from '../../overview.ts';
import type { TaskDetail } from '../../task.ts';
import { Card } from '../parts/card.tsx';

export function Criteria({ task, row }: { task: TaskDetail; row: FeatureRow }): ReactNode {
  const criteria = task.feature?.acceptance ?? [];
  return (
    <Card title="Criteria" aside={row.state === 'passing' && !row.criteria && NOT_SPLIT}>
      {criteria.length > 0 ? (
        <Numbered items={criteria} notes={row.criteria?.map((one) => groundsOf(one, row))} />
      ) : (
        <p className="muted">The plan lists none.</p>
      )}
      {row.judged && (
        <>
          <h3>Judged by the tester, since no script can</h3>
          <Numbered items={row.judged} />
        </>
      )}
      {task.answers.map(({ question, answer }, index) => (
        <p key={index} className="callout" data-tone="todo">
          <span className="muted">{question}</span>
          {'\n'}You answered: {answer}
        </p>
      ))}
    </Card>
  );
}

function Numbered({ items, notes }: { items: string[]; notes?: string[] }): ReactNode {
  return (
    <ol className="numbered prose">
      {items.map((item, index) => (
        <li key={index}>
          {item} {notes && <span className="muted small">({notes[index]})</span>}
        </li>
      ))}
    </ol>
  );
}
