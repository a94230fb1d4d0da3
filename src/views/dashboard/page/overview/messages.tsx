import type { ReactNode } from 'react';
import type { Message } from '../../../../model/messages.ts';
import type { Overview } from '../../overview.ts';
import { Card } from '../parts/card.tsx';
import { Icon } from '../parts/icon.tsx';
import { SteerButton, useSteering } from '../parts/steering.tsx';

/** What the person has said, and Pawl still holds. */
export function Messages({ overview: { messages, running, stopping } }: { overview: Overview }): ReactNode {
  if (messages.length === 0) return undefined;
  return (
    <Card title="From you" flush>
      <ul>
        {messages.map((message) => (
          <Row key={message.id} message={message} isActedOn={running && !stopping} />
        ))}
      </ul>
    </Card>
  );
}

function Row({
  message: { id, kind, text, withdrawn },
  isActedOn,
}: {
  message: Message;
  isActedOn: boolean;
}): ReactNode {
  const { send, refusal } = useSteering();
  const fate = withdrawn ? 'Withdrawn' : isActedOn ? 'With the initializer' : 'Waits for the next pawl run';
  return (
    <li className="row">
      <Icon name={kind} />
      <div className="grow">
        <p className="prose">{text}</p>
        {kind === 'add' && <p className="muted small">{fate}</p>}
        {refusal}
      </div>
      <SteerButton onPress={() => send(withdrawn ? { type: 'retry', task: id } : { type: 'withdraw', message: id })}>
        {withdrawn ? 'Bring back' : 'Withdraw'}
      </SteerButton>
    </li>
  );
}
