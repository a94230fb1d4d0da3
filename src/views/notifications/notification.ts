import { nameOf } from '../../model/chores.ts';
import type { PawlEvent } from '../../model/events.ts';
import { oneLine } from '../../system/text.ts';

export type Trigger = 'done' | 'blocked' | 'question' | 'limit' | 'landing';

/** The event, with the trigger for it and a sentence for people. */
export type Notification = PawlEvent & { on: Trigger; project: string; text: string };

export function notificationOf(event: PawlEvent, project: string): Notification | undefined {
  const [on, text] = triggerOf(event) ?? [];
  return on && { ...event, on, project, text: oneLine(`${project}: ${text}`, 1000) };
}

function triggerOf(event: PawlEvent): [Trigger, string] | undefined {
  switch (event.type) {
    case 'landed':
      return ['landing', `landed ${nameOf(event.task)}, ${event.title}`];
    case 'asked':
      return ['question', `${nameOf(event.task)} has a question. ${event.text}`];
    case 'blocked':
      return ['blocked', `${nameOf(event.task)} is blocked. ${event.text}`];
    case 'waiting':
      return [
        'limit',
        `${event.instead ? `going on with ${event.instead}` : 'waiting'} until ${new Date(event.until).toLocaleString()}. ${event.reason}`,
      ];
    case 'run-ended':
      if (event.outcome === 'done') return ['done', event.message];
      if (event.outcome.startsWith('out-of-')) return ['limit', event.message];
      // The person who stopped a run, or asked only for a plan, needs no telling.
      return ['blocked', 'same-failure', 'needs-you'].includes(event.outcome) ? ['blocked', event.message] : undefined;
    default:
      return undefined;
  }
}
