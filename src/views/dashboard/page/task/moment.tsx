import type { ReactNode } from 'react';
import { Mark, type Tone } from '../parts/state.tsx';

const COLOUR_CODES = /\p{Cc}\[[\d;]*m/gu;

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
      <pre tabIndex={0}>{text.replace(COLOUR_CODES, '')}</pre>
    </details>
  );
}
