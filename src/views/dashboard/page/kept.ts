/** What the reader has typed or chosen outlasts a change of view, and a reload of the tab. */
import { useState } from 'react';

export function useKept<T>(key: string, initial: T): [T, (value: T) => void] {
  const [value, setValue] = useState(() => recall(key, initial));
  return [value, (next) => (keep(key, next), setValue(next))];
}

export function recall<T>(key: string, initial: T): T {
  return (JSON.parse(sessionStorage.getItem(key) ?? 'null') as T | null) ?? initial;
}

export function keep(key: string, value: unknown): void {
  sessionStorage.setItem(key, JSON.stringify(value));
}
