/** claude-progress.txt. Sessions append to it, and Pawl files their lines under a heading for the work they landed. */
import { appendSection } from '../system/text.ts';
import type { Project } from './project.ts';

const CHORE_NAMES = ['plan', 'setup', 'repair', 'review', 'tidy', 'steady'];

/** The lines that a session added, wherever it put them. What it changed or removed is ignored. */
export function addedNotes(before: string, after: string): string {
  if (after.startsWith(before)) return after.slice(before.length).trim();
  const known = new Set(before.split(/\r?\n/));
  return after
    .split(/\r?\n/)
    .filter((line) => !known.has(line))
    .join('\n')
    .trim();
}

/** Agents copy the form of earlier notes, so one may begin with its heading already. */
export function appendNote(notes: string, heading: string, note: string): string {
  const [first = '', ...rest] = note.split(/\r?\n/);
  const isHeaded = first.startsWith(`## ${heading.split(': ')[0]}`) && rest.length > 0;
  return appendSection(notes, `## ${heading}\n${(isHeaded ? rest : [first, ...rest]).join('\n')}\n`);
}

/** The latest note that landed with a feature. It may have headings of its own, and ends at one that names a task. */
export function noteOf({ notes, plan }: Pick<Project, 'notes' | 'plan'>, id: string): string | undefined {
  const start = `\n${notes}`.lastIndexOf(`\n## ${id}: `);
  if (start === -1) return undefined;
  const rest = notes.slice(start);
  for (const { 1: name = '', index } of rest.matchAll(/\n## (.+?): /g))
    if (plan?.byId.has(name) || CHORE_NAMES.includes(name)) return rest.slice(0, index).trim();
  return rest.trim();
}
