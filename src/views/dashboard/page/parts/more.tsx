import { useState, type ReactNode } from 'react';

/** The first few of a long list, and a row with a button for the rest. */
export function useFirst<T>(items: T[], few: number): [shown: T[], more: ReactNode] {
  const [all, setAll] = useState(false);
  if (all || items.length <= few) return [items, undefined];
  const more = (
    <li key="more" className="row">
      <button onClick={() => setAll(true)}>Show all {items.length}</button>
    </li>
  );
  return [items.slice(0, few), more];
}
