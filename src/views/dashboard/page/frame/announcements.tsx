import { useEffect, useState, type ReactNode } from 'react';
import { Announce } from '../parts/steering.tsx';

const SHOWN_MS = 6000;

/** Confirmations outlive the control that caused them, which often goes away with its question. */
export function Announcements({ children }: { children: ReactNode }): ReactNode {
  const [text, setText] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => setText(''), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return (
    <Announce value={setText}>
      {children}
      <div role="status">{text && <p className="toast">{text}</p>}</div>
    </Announce>
  );
}
