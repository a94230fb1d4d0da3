import type { ReactNode } from 'react';
import type { Tone } from '../../../status/outcomes.ts';
import { Mark } from '../parts/state.tsx';

interface Props {
  tone: Tone;
  title: ReactNode;
  remark?: ReactNode;
  children?: ReactNode;
}

/** One entry of a timeline. */
export function Moment({ tone, title, remark, children }: Props): ReactNode {
  return (
    <li className="moment">
      <Mark tone={tone} />
      <div className="stack tight">
        <div className="cluster">
          <strong>{title}</strong>
          <span className="muted small">{remark}</span>
        </div>
        {children}
      </div>
    </li>
  );
}

export function Output({ text }: { text: string }): ReactNode {
  return (
    <details className="output">
      <summary>Output</summary>
      <pre tabIndex={0}>{text}</pre>
    </details>
  );
}
