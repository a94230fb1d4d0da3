/** What came of a session or of a run of checks, in the words of every view. A browser can bundle it. */
import type { FeatureState } from '../../api/status.ts';
import { listed } from '../../system/text.ts';
import type { SessionRecord } from './history.ts';

/** Picks a colour and a shape. */
export type Tone = FeatureState | 'question';

export interface Said {
  tone: Tone;
  word: string;
  reason?: string;
}

/** A killed run leaves its sessions open, so `live` says whether a run is there to end this one. */
export function endingOf({ outcome, endedAt, agentStarted }: SessionRecord, live: boolean): Said {
  switch (outcome?.kind) {
    case undefined:
      return live && !endedAt ? { tone: 'working', word: 'Running' } : { tone: 'skipped', word: 'Cut short' };
    case 'submitted':
      return { tone: 'todo', word: 'Submitted' };
    case 'landed':
      return { tone: 'passing', word: agentStarted ? 'Landed' : 'Passed already' };
    case 'disputed':
      return { tone: 'todo', word: 'Disputed the checks', reason: outcome.text };
    case 'dispute-won':
      return { tone: 'done', word: 'Won its dispute', reason: listed(outcome.checks) };
    case 'check-written':
      return { tone: 'done', word: 'Wrote the check' };
    case 'checks-repaired':
      return { tone: 'done', word: 'Repaired', reason: listed(outcome.checks) };
    case 'checks-upheld':
      return { tone: 'done', word: 'Upheld', reason: listed(outcome.checks) };
    case 'cases-added':
      return { tone: 'done', word: 'Added cases', reason: listed(outcome.checks) };
    case 'unopposed':
      return { tone: 'done', word: 'Had no objection' };
    case 'looked-again':
      return { tone: 'done', word: 'Took a second look', reason: listed(outcome.checks) };
    case 'tests-accepted':
      return { tone: 'done', word: 'Accepted the changed tests' };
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
      return { tone: 'done', word: 'Nothing to land', reason: outcome.text };
  }
}
