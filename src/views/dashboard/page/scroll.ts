import { useLayoutEffect, type RefObject } from 'react';
import { keep, recall } from './kept.ts';

const PATIENCE_MS = 1500;

/** Goes back to where the reader last was under `key`, as soon as there is that much to scroll. The default is the page. */
export function useKeptScroll(key: string, frame?: RefObject<HTMLElement | null>): void {
  useLayoutEffect(() => {
    const [element, source] = frame ? [frame.current!, frame.current!] : [document.documentElement, window];
    const [left, top] = recall<[number, number]>(`scroll ${key}`, [0, 0]);
    const deadline = Date.now() + PATIENCE_MS;
    let retry: number | undefined;
    const restore = (): void => {
      element.scrollTo(left, top);
      retry = element.scrollTop < top - 1 && Date.now() < deadline ? requestAnimationFrame(restore) : undefined;
    };
    const note = (): void => {
      if (retry === undefined) keep(`scroll ${key}`, [element.scrollLeft, element.scrollTop]);
    };
    restore();
    source.addEventListener('scroll', note);
    return () => {
      cancelAnimationFrame(retry ?? 0);
      source.removeEventListener('scroll', note);
    };
  }, [key, frame]);
}
