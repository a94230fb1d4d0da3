/** What the terminal and the dashboard both say. It imports nothing of Node's, so a browser can bundle it. */
import { nameOf } from '../journal/chores.ts';
import type { EventOf, StepKind, SteeringBody } from '../journal/events.ts';
import { head, listed, shellWord } from '../text.ts';

/** What the steps that are no session do. */
export const CHECKING: Partial<Record<StepKind, string>> = {
  proof: 'seeing its check fail',
  gate: 'running the checks',
  audit: 'running the checks',
};

/** A phrase for each reason. The paths in it are an agent's text. */
export function leftOutPhrases({ files, total }: Pick<EventOf<'left-out'>, 'files' | 'total'>): string[] {
  const lines = [...new Set(files.map(({ why }) => why))].map((why) => {
    const paths = files.flatMap((file) => (file.why === why ? head(file.path, 120) : []));
    return `${listed(paths, 10)}: ${head(why, 300)}.`;
  });
  return total > files.length ? [...lines, `And ${total - files.length} more.`] : lines;
}

export function commandOn(verb: 'log' | 'answer' | 'retry', id: string): string {
  return `pawl ${verb} ${id.startsWith('-') ? '-- ' : ''}${shellWord(id)}${verb === 'answer' ? ' "…"' : ''}`;
}

export function confirmation(message: SteeringBody, running: boolean): string {
  const next = running ? 'The run has it.' : 'To go on, type: pawl run';
  switch (message.type) {
    case 'add':
      return running ? 'The run has it, and its initializer will add the features.' : `Asked for. ${next}`;
    case 'note':
      return 'Noted. Later sessions will see it.';
    case 'answer':
      return `Answered. ${next}`;
    case 'retry':
      return `${nameOf(message.task)} has fresh attempts. ${next}`;
    case 'skip':
      return `${nameOf(message.task)} is skipped, and features that depend on it will wait. pawl retry undoes this.`;
    case 'stop':
      return running ? 'Pawl will finish what is running, and then exit.' : 'Pawl is not running.';
  }
}
