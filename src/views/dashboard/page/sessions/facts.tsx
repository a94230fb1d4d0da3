/** How a session is described, wherever it appears. */
import type { ReactNode } from 'react';
import { formatDuration } from '../../../../system/duration.ts';
import { costText, listed } from '../../../../system/text.ts';
import type { SessionRecord } from '../../../status/history.ts';
import type { Overview } from '../../overview.ts';
import type { Tone } from '../parts/state.tsx';
import { Since } from '../parts/time.tsx';

/** A killed run leaves its sessions open, so the lack of an end says nothing. */
export function isRunning(session: SessionRecord, { steps }: Overview): boolean {
  return steps.some(({ step }) => step === session.step);
}

export function nameOf({ role, attempt }: SessionRecord): string {
  return `${role.charAt(0).toUpperCase()}${role.slice(1)}${role === 'coder' || attempt > 1 ? ` ${attempt}` : ''}`;
}

export function endingOf({ outcome }: SessionRecord, running: boolean): { tone: Tone; word: string; reason?: string } {
  switch (outcome?.kind) {
    case undefined:
      return running ? { tone: 'working', word: 'Running' } : { tone: 'skipped', word: 'Cut short' };
    case 'submitted':
      return { tone: 'todo', word: 'Submitted' };
    case 'landed':
      return { tone: 'passing', word: 'Landed' };
    case 'check-written':
      return { tone: 'passing', word: 'Wrote the check' };
    case 'checks-repaired':
      return { tone: 'passing', word: 'Repaired checks', reason: listed(outcome.checks) };
    case 'checks-upheld':
      return { tone: 'passing', word: 'Upheld checks', reason: listed(outcome.checks) };
    case 'cases-added':
      return { tone: 'passing', word: 'Added cases', reason: listed(outcome.checks) };
    case 'unopposed':
      return { tone: 'passing', word: 'Had no objection' };
    case 'looked-again':
      return { tone: 'passing', word: 'Took a second look', reason: listed(outcome.checks) };
    case 'tests-accepted':
      return { tone: 'passing', word: 'Accepted the changed tests' };
    case 'tests-refused':
      return { tone: 'blocked', word: 'Did not accept the changed tests' };
    case 'cleared':
      return { tone: 'todo', word: 'Not at fault', reason: `A ruling repaired ${listed(outcome.checks)}.` };
    case 'turned-back':
      return { tone: 'blocked', word: 'Turned back', reason: outcome.setback.summary };
    case 'asked':
      return { tone: 'question', word: 'Asked', reason: outcome.text };
    case 'paused':
      return { tone: 'skipped', word: 'Paused', reason: outcome.text };
    case 'dropped':
      return { tone: 'skipped', word: 'Nothing to land', reason: outcome.text };
  }
}

export function Facts({ session, running }: { session: SessionRecord; running: boolean }): ReactNode {
  const { startedAt, endedAt, cost, costUnknown } = session;
  return (
    <span className="figure">
      {endedAt ? formatDuration(endedAt - startedAt) : running ? <Since at={startedAt} /> : 'no end'}
      {(cost > 0 || costUnknown) && ` · ${cost > 0 ? '' : 'cost '}${costText(cost, costUnknown)}`}
    </span>
  );
}
