import { codeOf, messageOf, UserError } from '../errors.ts';
import type { Outcome } from '../journal/events.ts';
import type { State } from '../journal/state.ts';
import type { Status } from '../status/status.ts';
import { count, dollars, excerpt, listed } from '../text.ts';

export const EXIT_STATUS: Record<Outcome, number> = {
  done: 0,
  planned: 0,
  blocked: 1,
  stopped: 1,
  'out-of-budget': 1,
  'out-of-iterations': 1,
  'same-failure': 2,
  'needs-you': 2,
  interrupted: 130,
};

const GO_ON = 'Run the same command again to go on.';

/** Why a run stopped. What needs the person is listed in the status, each with its command. */
export function closingMessage(outcome: Outcome, status: Status, { run, tasks }: State): string {
  const { total, passing, claimed } = status;
  const tally = `${passing} of ${count(total, 'feature')} ${passing === 1 ? 'passes' : 'pass'}`;
  switch (outcome) {
    case 'done': {
      const rest = [
        claimed > 0 && `${claimed} claimed and not proven`,
        total - passing - claimed > 0 && `${total - passing - claimed} skipped`,
      ];
      return `Done: ${[tally, ...rest].filter(Boolean).join(', ')}.`;
    }
    case 'planned':
      return `The plan has ${count(total, 'feature')}. Read ${status.planFile}, commit any changes, and then type: pawl run`;
    case 'stopped':
      return `Stopped, as you asked: ${tally}. ${GO_ON}`;
    case 'interrupted':
      return `Interrupted, with the work in progress saved. ${GO_ON}`;
    case 'out-of-budget':
      return `The budget of ${dollars(run.started?.limits.budget ?? 0)} is spent: ${tally}. ${GO_ON}`;
    case 'out-of-iterations':
      return `Stopped after ${count(run.coderSessions, 'coder session')} (--max-iterations): ${tally}. ${GO_ON}`;
    case 'same-failure': {
      const { setback, miss } = tasks.get(run.streak.tasks[0]!) ?? {};
      const detail = excerpt((setback ?? miss)?.detail ?? '', 2000);
      return `${listed(run.streak.tasks)} were blocked in a row by the same failure:\n${detail}\nPut that right. The same command then tries them again.`;
    }
    default:
      return total > 0 ? `Only you can help now: ${tally}.` : 'There is no plan yet.';
  }
}

/** An error that ended a run, for the person. */
export function explain(error: unknown): string {
  if (error instanceof UserError) return error.message;
  if (codeOf(error) === 'ENOSPC' || /No space left on device|Disk quota exceeded/.test(messageOf(error))) {
    return `The disk is full. What has landed is safe.\nMake room. ${GO_ON}`;
  }
  return `Pawl ran into an error. What has landed is safe.\n${(error instanceof Error && error.stack) || String(error)}`;
}
