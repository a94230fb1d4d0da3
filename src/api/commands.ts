import { shellWord } from '../system/text.ts';

/** What the person types to act on a task. The dashboard's page bundles this too. */
export function commandOn(verb: 'log' | 'answer' | 'retry', id: string): string {
  return `pawl ${verb} ${id.startsWith('-') ? '-- ' : ''}${shellWord(id)}${verb === 'answer' ? ' "…"' : ''}`;
}
