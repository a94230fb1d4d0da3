import './request.css';
import type { ReactNode } from 'react';
import type { Request } from '../../../../api/status.ts';
import { choreOf } from '../../../../model/chores.ts';
import { hrefOf } from '../route.ts';
import { Badge } from './state.tsx';
import { SteerButton, useSteering } from './steering.tsx';
import { TextForm } from './text-form.tsx';

/** A question or a blocked task, with what the person can do about it. */
export function RequestItem({ request }: { request: Request }): ReactNode {
  const { kind, task, id, title, asked, text } = request;
  const { send, refusal } = useSteering();
  const skip = (choreOf(task) ?? 'add') === 'add' && (
    <SteerButton onPress={() => send({ type: 'skip', task })}>Skip</SteerButton>
  );
  return (
    <li className="request" data-tone={kind}>
      <div className="stack tight">
        <h3 className="cluster">
          <Badge tone={kind}>{kind === 'question' ? 'Question' : 'Blocked'}</Badge>
          <a href={hrefOf('feature', { id: task })}>
            <bdi>{title}</bdi>
          </a>
          <code className="muted">{id}</code>
        </h3>
        {asked && <p className="prose muted">You asked: {asked}</p>}
        <p className="prose">{text}</p>
        {refusal}
      </div>
      {kind === 'question' ? (
        <TextForm
          label={`Your answer for ${id}`}
          placeholder="Your answer"
          rows={2}
          action="Answer"
          onSubmit={(answer) => send({ type: 'answer', task, text: answer })}
        >
          {skip}
        </TextForm>
      ) : (
        <div className="cluster">
          <SteerButton primary onPress={() => send({ type: 'retry', task })}>
            Retry
          </SteerButton>
          {skip}
        </div>
      )}
    </li>
  );
}
