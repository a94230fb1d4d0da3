import { shellWord } from '../system/text.ts';

/** What the person types to act on a task. The dashboard's page bundles this too. */
export function commandOn(verb: 'log' | 'answer' | 'retry', id: string): string {
  return `pawl ${verb} ${id.startsWith('-') ? '-- ' : ''}${shellWord(id)}${verb === 'answer' ? ' "…"' : ''}`;
}

/** What a command needs at its end to mean the named branch, if there is one. */
export function branchFlag(branch: string | undefined): string {
  return branch ? ` --branch ${shellWord(branch)}` : '';
}
