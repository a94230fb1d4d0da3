/** The notes and additions that the person has sent, each under the id by which it can be withdrawn. */
import { choreOf } from './chores.ts';
import type { Task } from './task/task.ts';

const SURE_NOTES = 8;
/** In characters. */
const ROOM_FOR_NOTES = 8000;

export interface Note {
  id: string;
  text: string;
}

export interface Message extends Note {
  kind: 'note' | 'add';
  /** An addition can be brought back with `retry`. */
  withdrawn?: boolean;
}

/** The latest eight stay whatever their length, and earlier ones while a briefing has room. */
export function withNote(notes: Note[], note: Note): Note[] {
  const kept = [...notes, note];
  const length = (): number => kept.reduce((sum, { text }) => sum + text.length, 0);
  while (kept.length > SURE_NOTES && length() > ROOM_FOR_NOTES) kept.shift();
  return kept;
}

export function messagesOf({ tasks, notes }: { tasks: Map<string, Task>; notes: Note[] }): Message[] {
  const additions = [...tasks].filter(([task]) => choreOf(task) === 'add');
  return [
    ...additions.map(([task, { request = '', skipped }]): Message => {
      return { kind: 'add', id: idOfAddition(task), text: request, withdrawn: skipped || undefined };
    }),
    ...notes.map((note): Message => ({ kind: 'note', ...note })),
  ];
}

export function taskOfAddition(id: string): string {
  return `pawl:${id}`;
}

export function idOfAddition(task: string): string {
  return task.replace('pawl:', '');
}
