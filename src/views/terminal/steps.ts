import type { Step } from '../../model/state.ts';
import { listed, oneLine } from '../../system/text.ts';
import { CHECKING } from '../status/phrases.ts';
import { fit, pad, widest } from './layout.ts';
import { accent, bold, dim, named } from './style.ts';
import { elapsed } from './time.ts';

/** A line for each running step: what it is, on which feature and machine, for how long, and what it is doing now. */
export function stepLines(steps: Step[], mark: string, now: number, width: number): string[] {
  const kinds = steps.map(({ kind }) => kind);
  const subjects = steps.map(subjectOf);
  const [kindWidth, subjectWidth] = [Math.max(6, widest(kinds, width)), widest(subjects, Math.floor(width * 0.45))];
  return steps.map(({ kind, startedAt, activity }, index) => {
    const columns = [
      accent(`${mark} ${pad(kind, kindWidth)}`),
      pad(fit(subjects[index]!, subjectWidth), subjectWidth),
      dim(elapsed(now - startedAt).padStart(7)),
      ` ${oneLine(activity ?? CHECKING[kind] ?? 'starting')}`,
    ];
    return fit(columns.join(' '), width);
  });
}

function subjectOf({ tasks, session, machine }: Step): string {
  const attempt = session && session.attempt > 1 ? ` #${session.attempt}` : '';
  return bold(listed(tasks.map(named), 2) || 'the branch') + dim(attempt + (machine ? ` @${oneLine(machine)}` : ''));
}
