import { useEffect, useEffectEvent, useState } from 'react';
import { messageOf } from '../../../system/errors.ts';

const EVERY_MS = 1000;

export interface Polled<T> {
  /** The last answer, which outlasts a problem. */
  data?: T;
  problem?: string;
  /** When the problem began. */
  since?: number;
}

/**
 * Asks again and again, so a lost connection needs no handling of its own: the next answer is the whole truth.
 * With `once`, it stops at the first answer. To ask about something else, give the component another key.
 */
export function usePoll<T>(load: (last?: T) => Promise<T>, { once = false } = {}): Polled<T> {
  const [data, setData] = useState<T>();
  const [trouble, setTrouble] = useState<{ problem: string; since: number }>();

  const ask = useEffectEvent(async (): Promise<boolean> => {
    try {
      const next = await load(data);
      if (next !== data && JSON.stringify(next) !== JSON.stringify(data)) setData(next);
      setTrouble(undefined);
      return true;
    } catch (error) {
      setTrouble({ problem: messageOf(error), since: trouble?.since ?? Date.now() });
      return false;
    }
  });

  useEffect(() => {
    let mounted = true;
    const turn = async (): Promise<void> => {
      if (mounted && !((await ask()) && once)) setTimeout(turn, EVERY_MS);
    };
    void turn();
    return () => void (mounted = false);
  }, [once]);

  return { data, ...trouble };
}
