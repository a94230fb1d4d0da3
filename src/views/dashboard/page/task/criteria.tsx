import type { ReactNode } from 'react';
import { NOT_SPLIT } from '../../../../api/proof-words.ts';
import type { Seen } from '../../../../model/task/parts.ts';
import { criteriaIn } from '../../../../protocol/cases.ts';
import { whereTried } from '../../../../protocol/red.ts';
import type { FeatureRow } from '../../overview.ts';
import type { TaskDetail } from '../../task.ts';
import { evidenceUrl } from '../client.ts';
import { Card } from '../parts/card.tsx';
import { Picture } from '../parts/evidence.tsx';
import { Badge } from '../parts/state.tsx';

type Case = NonNullable<FeatureRow['criteria']>[number]['cases'][number];

const WITHOUT = { failed: 'Failed', passed: 'Passed too', empty: 'Not reached' };

export function Criteria({ task, row }: { task: TaskDetail; row: FeatureRow }): ReactNode {
  const criteria = row.criteria ?? task.criteria.map((text) => ({ text, cases: [], verdict: undefined }));
  const verdicts = row.judged?.filter((text) => !row.criteria || criteriaIn(text).length === 0) ?? [];
  const where = whereTried(row.proof?.against === 'blank');
  return (
    <Card title="Criteria" aside={row.state === 'passing' && !row.criteria && NOT_SPLIT}>
      {criteria.length === 0 && <p className="muted">The plan lists none.</p>}
      <ol className="numbered">
        {criteria.map(({ text, cases, verdict }, index) => (
          <li key={index}>
            <p className="prose">{text}</p>
            {cases.map((one, at) => (
              <CaseRow key={at} one={one} where={where} pictures={task.seen?.pictures ?? []} />
            ))}
            {verdict && <Verdict text={verdict} />}
          </li>
        ))}
      </ol>
      {verdicts.map((text, index) => (
        <Verdict key={index} text={text} />
      ))}
      {task.answers.map(({ question, answer }, index) => (
        <p key={index} className="callout" data-tone="todo">
          <span className="muted">{question}</span>
          {'\n'}You answered: {answer}
        </p>
      ))}
    </Card>
  );
}

function CaseRow({ one, where, pictures }: { one: Case; where: string; pictures: Seen['pictures'] }): ReactNode {
  const { name, without = 'empty' } = one;
  const seen = pictures.find((picture) => picture.name === name);
  return (
    <div className="case">
      <div className="grow stack tight">
        <code className="muted">{name}</code>
        <p className="cluster">
          <Badge tone={without === 'failed' ? 'blocked' : without === 'passed' ? 'claimed' : 'todo'}>
            {WITHOUT[without]} {where}
          </Badge>
          <Badge tone={one.with === 'passed' ? 'passing' : 'todo'}>
            {one.with === 'passed' ? 'Passed with it' : 'Asserts nothing'}
          </Badge>
        </p>
      </div>
      <Shot name={seen?.without} caption="Without" />
      <Shot name={seen?.with} caption="With" />
    </div>
  );
}

function Shot({ name, caption }: { name?: string; caption: string }): ReactNode {
  if (!name) return undefined;
  return (
    <a className="muted small" href={evidenceUrl(name)} target="_blank">
      <Picture name={name} alt={`${caption} the work`} />
      <span aria-hidden>{caption}</span>
    </a>
  );
}

function Verdict({ text }: { text: string }): ReactNode {
  return (
    <p className="prose">
      <Badge tone="claimed">Judged by the tester</Badge> {text}
    </p>
  );
}
