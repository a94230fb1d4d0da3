import { count, listed, oneLine } from '../../system/text.ts';
import type { CheckRun } from '../status/check-runs.ts';
import { costOf, type SessionRecord } from '../status/history.ts';
import { endingOf, type Said, type Tone } from '../status/outcomes.ts';
import { command } from './advice.ts';
import { fit, pad, widest } from './layout.ts';
import type { Page } from './page.ts';
import { accent, bad, dim, good, named, warning, type Paint } from './style.ts';
import { elapsed, moment } from './time.ts';

const HEADINGS = ['Start', 'Role', 'Feature', '#', 'Time', 'Cost'];
const WIDEST_COLUMN = 24;

const MARKS: Record<Tone, [mark: string, paint: Paint]> = {
  passing: ['✓', good],
  blocked: ['✗', bad],
  question: ['?', warning],
  skipped: ['!', warning],
  claimed: ['!', warning],
  working: ['•', accent],
  todo: ['•', accent],
  done: ['·', dim],
};

/** The moment of the report, and whether a run is there to end the sessions that are still open. */
export interface Present {
  now: number;
  live: boolean;
}

export function sessionList(sessions: SessionRecord[], checkRuns: CheckRun[], present: Present, page: Page): string[] {
  if (sessions.length === 0) return ['No session has run yet.'];
  const steps = [...sessions, ...checkRuns].sort((a, b) => a.startedAt - b.startedAt);
  const cells = steps.map((step) => {
    const [start, length] = [dim(moment(step.startedAt, present.now)), lengthOf(step, present)];
    return 'role' in step
      ? [start, step.role, named(step.task), String(step.attempt), length, costOf([step])]
      : [start, dim(step.kind), dim(listed(step.tasks.map(named), 2)), '', dim(length), ''];
  });
  const widths = HEADINGS.map((heading, column) =>
    widest([heading, ...cells.map((row) => row[column]!)], WIDEST_COLUMN),
  );
  const line = (row: string[], last: string): string =>
    fit([...row.map((cell, column) => pad(cell, widths[column]!)), last].join('  '), page.width);
  return [
    dim(line(HEADINGS, 'Outcome')),
    ...steps.map((step, index) => line(cells[index]!, outcomeOf(step, present))),
    '',
    `${count(sessions.length, 'session')}, cost ${costOf(sessions)}. For a feature's transcripts, type:`,
    `  ${command('pawl log ID', page)}`,
  ];
}

export function lengthOf({ startedAt, endedAt }: SessionRecord | CheckRun, { now, live }: Present): string {
  return endedAt || live ? elapsed((endedAt ?? now) - startedAt) : '?';
}

export function outcomeOf(step: SessionRecord | CheckRun, { live }: Present): string {
  const open: Said =
    live && !step.endedAt ? { tone: 'working', word: 'Running' } : { tone: 'skipped', word: 'No verdict' };
  const { tone, word, reason } = 'role' in step ? endingOf(step, live) : (step.verdict ?? open);
  const [mark, paint] = MARKS[tone];
  const isSelfEvident = reason && (tone === 'blocked' || tone === 'question');
  const words = isSelfEvident ? reason : [word.toLowerCase(), reason].filter(Boolean).join(': ');
  return paint(`${mark} ${oneLine(words, 600)}`);
}
