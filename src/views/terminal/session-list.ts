import { count, listed, oneLine } from '../../system/text.ts';
import { costOf, type SessionRecord } from '../status/history.ts';
import { command } from './advice.ts';
import { fit, pad, widest } from './layout.ts';
import type { Page } from './page.ts';
import { accent, bad, dim, good, named, warning } from './style.ts';
import { elapsed, moment } from './time.ts';

const HEADINGS = ['Start', 'Role', 'Feature', '#', 'Time', 'Cost'];
const WIDEST_COLUMN = 24;

/** The moment of the report, and whether a run is there to end the sessions that are still open. */
export interface Present {
  now: number;
  live: boolean;
}

export function sessionList(sessions: SessionRecord[], present: Present, page: Page): string[] {
  if (sessions.length === 0) return ['No session has run yet.'];
  const cells = sessions.map((session) => [
    dim(moment(session.startedAt, present.now)),
    session.role,
    named(session.task),
    String(session.attempt),
    lengthOf(session, present),
    costOf([session]),
  ]);
  const widths = HEADINGS.map((heading, column) =>
    widest([heading, ...cells.map((row) => row[column]!)], WIDEST_COLUMN),
  );
  const line = (row: string[], last: string): string =>
    fit([...row.map((cell, column) => pad(cell, widths[column]!)), last].join('  '), page.width);
  return [
    dim(line(HEADINGS, 'Outcome')),
    ...sessions.map((session, index) => line(cells[index]!, outcomeOf(session, present))),
    '',
    `${count(sessions.length, 'session')}, cost ${costOf(sessions)}. For a feature's transcripts, type:`,
    `  ${command('pawl log ID', page)}`,
  ];
}

export function lengthOf({ startedAt, endedAt }: SessionRecord, { now, live }: Present): string {
  return endedAt || live ? elapsed((endedAt ?? now) - startedAt) : '?';
}

export function outcomeOf({ outcome, endedAt, agentStarted }: SessionRecord, { live }: Present): string {
  if (!outcome) return live && !endedAt ? accent('• running') : warning('! cut short');
  switch (outcome.kind) {
    case 'landed':
      return good(agentStarted ? '✓ landed' : '✓ passed already');
    case 'submitted':
      return accent('• submitted');
    case 'check-written':
      return dim('· wrote the check');
    case 'checks-repaired':
      return dim(`· repaired ${oneLine(listed(outcome.checks))}`);
    case 'checks-upheld':
      return dim(`· upheld ${oneLine(listed(outcome.checks))}`);
    case 'cases-added':
      return dim(`· added cases to ${oneLine(listed(outcome.checks))}`);
    case 'unopposed':
      return dim('· had no objection');
    case 'looked-again':
      return dim('· took a second look');
    case 'tests-accepted':
      return dim('· accepted the changed tests');
    case 'tests-refused':
      return dim('· did not accept the changed tests');
    case 'cleared':
      return dim(`· ${oneLine(listed(outcome.checks))} was at fault, not this work`);
    case 'turned-back':
      return bad(`✗ ${oneLine(outcome.setback.summary, 300)}`);
    case 'asked':
      return warning(`? ${oneLine(outcome.text, 600)}`);
    case 'paused':
      return warning(`! paused: ${oneLine(outcome.text)}`);
    case 'dropped':
      return dim(`· ${oneLine(outcome.text)}`);
  }
}
