/** The view is in the fragment, which leaves the token in place. Ids go in its query, where any text is safe. */
import { useSyncExternalStore } from 'react';
import { keep, recall } from './kept.ts';

export type View = 'overview' | 'plan' | 'graph' | 'feature' | 'sessions' | 'session';

export type Params = Partial<Record<'id' | 'q' | 'state' | 'around' | 'tab', string>>;

export interface Route {
  /** As typed, so it may be no `View`. */
  view: string;
  params: Params;
}

export function hrefOf(view: View, params: Params = {}): string {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value)).toString();
  return `#/${view}${query && `?${query}`}`;
}

/** With the search that the reader last had there. */
export function hrefBackTo(view: View): string {
  return hrefOf(view, recall(`params ${view}`, {}));
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(onNavigation, () => location.hash);
  const [, view, query] = /^#?\/?([^?]*)\??(.*)$/.exec(hash)!;
  return { view: view || 'overview', params: Object.fromEntries(new URLSearchParams(query)) };
}

/** Changes the address without a step in the history, and at once, so that a field bound to it keeps its caret. */
export function replaceRoute(view: View, params: Params): void {
  keep(`params ${view}`, { q: params.q, state: params.state });
  history.replaceState(null, '', hrefOf(view, params));
  dispatchEvent(new Event('hashchange'));
}

function onNavigation(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}
