/** The proofs, gates and audits between the sessions, folded from the journal. */
import type { EventOf, PawlEvent, StepKind } from '../../model/events.ts';
import { listed } from '../../system/text.ts';
import type { Said } from './outcomes.ts';
import { CHECKING } from './phrases.ts';

export interface CheckRun {
  step: string;
  kind: StepKind;
  tasks: string[];
  startedAt: number;
  endedAt?: number;
  verdict?: Said;
  /** The checks for which it was red. */
  failed?: string[];
}

/** Changes `runs`, which are by step, in place. */
export function applyToCheckRuns(runs: Map<string, CheckRun>, event: PawlEvent): void {
  if (event.type === 'step-started' && CHECKING[event.kind])
    runs.set(event.step, { step: event.step, kind: event.kind, tasks: event.tasks, startedAt: event.at });
  if (event.type === 'dispute-won') clear(runs, event);
  // An audit runs by itself, and its events name no step.
  const isAudits = event.type === 'audited' || event.type === 'reopened';
  const latest = isAudits ? [...runs.values()].at(-1) : undefined;
  const run = 'step' in event ? runs.get(event.step) : latest?.kind === 'audit' && !latest.endedAt ? latest : undefined;
  if (!run) return;
  if (event.type === 'turned-back' || event.type === 'disputed')
    run.failed = event.type === 'disputed' ? event.checks : event.setback.checks;
  if (event.type === 'step-ended') run.endedAt = event.at;
  else if (run.verdict?.tone !== 'blocked') run.verdict = verdictOf(event) ?? run.verdict;
}

function clear(runs: Map<string, CheckRun>, { task, checks }: EventOf<'dispute-won'>): void {
  for (const run of runs.values()) {
    if (run.tasks.includes(task) && run.failed?.every((check) => checks.includes(check)))
      run.verdict = { tone: 'done', word: 'Red, by the fault of a check', reason: listed(run.failed) };
  }
}

function verdictOf(event: PawlEvent): Said | undefined {
  switch (event.type) {
    case 'landed':
      return { tone: 'passing', word: 'Green' };
    case 'audited':
      return event.broken ? red(event.broken.summary) : { tone: 'passing', word: 'Green' };
    case 'proved':
      return { tone: 'done', word: 'Seen to fail without the work' };
    case 'second-look-due':
      return { tone: 'todo', word: 'Green, and owed a second look' };
    case 'proof-outdated':
      return { tone: 'todo', word: 'To be proven again' };
    case 'tests-compared':
      return { tone: 'todo', word: `${event.comparison.failure ? 'Fails' : 'Passes'} the tests as they were` };
    case 'unopposed':
      return { tone: 'done', word: 'Met the objection' };
    case 'turned-back':
    case 'reopened':
      return red(event.setback.summary);
    case 'disputed':
      return red(`A tester rules on ${listed(event.checks)}.`);
    case 'excused':
      return red(`${event.check || 'The app'} fails without this work too.`);
    case 'asked':
      return { tone: 'question', word: 'Asked', reason: event.text };
    case 'split':
      return red('The batch is split.');
    default:
      return undefined;
  }
}

function red(reason: string): Said {
  return { tone: 'blocked', word: 'Red', reason };
}
