import type { Situation } from './agenda.ts';
import { SETUP } from './chores.ts';
import type { EventBody } from './events.ts';

/** The initializer is asked once for what a project lacks. It may find that none of it is needed. */
export function setUpEvent({ project: { lacks }, state }: Situation): EventBody | undefined {
  const task = state.tasks.get(SETUP);
  if (task?.lacks && lacks.length === 0) return { type: 'dropped', task: SETUP, text: 'The project is set up.' };
  if (task || lacks.every((path) => state.askedFor.has(path))) return undefined;
  return { type: 'requested', task: SETUP, text: `The project has no ${lacks.join(', and no ')}.`, lacks };
}
