import { isOverBudget } from '../model/bounds.ts';
import { choreOf, nameOf } from '../model/chores.ts';
import type { SteeringBody } from '../model/events.ts';
import { idOfAddition, withNote } from '../model/messages.ts';
import type { State, Step } from '../model/state.ts';
import { hearsNotes } from '../protocol/agents.ts';
import { count, oneLine } from '../system/text.ts';

/** What a message will do, and when. `state` is from before it. */
export function effectOf(message: SteeringBody, state: State, live: boolean): string {
  const when = whenActedOn(message, state, live);
  switch (message.type) {
    case 'add':
      return `Asked for. ${when}`;
    case 'note':
      return effectOfNote(message.text, state, live);
    case 'answer':
      return `Answered. ${when}`;
    case 'retry':
      return `${choreOf(message.task) === 'add' ? 'The addition' : nameOf(message.task)} has fresh attempts. ${when}`;
    case 'skip':
      if (choreOf(message.task) === 'add') return withdrawn(idOfAddition(message.task));
      return `${nameOf(message.task)} is skipped, and features that depend on it will wait. pawl retry undoes this.`;
    case 'stop':
      return live ? 'Pawl will finish what is running, and then exit.' : 'Pawl is not running.';
    case 'withdraw':
      if (message.message === 'stop') return 'The run goes on.';
      return message.message.startsWith('note:')
        ? 'Withdrawn. A session that has read it still knows it.'
        : withdrawn(message.message);
  }
}

function withdrawn(addition: string): string {
  return `Withdrawn. To bring it back, type: pawl retry ${addition}`;
}

function whenActedOn({ type }: SteeringBody, state: State, live: boolean): string {
  const { stopping, started } = state.run;
  if (!live) return 'To go on, type: pawl run';
  const isEnding = stopping || isOverBudget({ state, rules: started!.limits });
  const isPlanning = started!.limits.planOnly && type !== 'add';
  if (isEnding) return 'The run is stopping, so this waits for the next one.';
  return isPlanning ? 'This run only plans, and builds nothing.' : 'The run has it.';
}

function effectOfNote(text: string, { notes, steps }: State, live: boolean): string {
  const sessions = live ? [...steps.values()].filter(({ session, concluded }) => session && !concluded) : [];
  const hears = ({ session, machine }: Step): boolean => !machine && hearsNotes(session!.agent);
  const [reached, missed] = [sessions.filter(hears).length, sessions.filter((step) => !hears(step)).length];
  const kept = withNote(notes, { id: '', text });
  const dropped = notes.filter((note) => !kept.includes(note));
  return [
    'Noted. Later sessions will see it.',
    reached > 0 && `It reaches ${count(reached, 'running session')} with the next tool call.`,
    missed > 0 && `It cannot reach ${count(missed, 'running session')}.`,
    dropped.length > 0 &&
      `A briefing has no more room for ${count(dropped.length, 'earlier note')}, from "${oneLine(dropped[0]!.text, 40)}" on. Put lasting rules in AGENTS.md.`,
  ]
    .filter(Boolean)
    .join(' ');
}
