import { inspect } from 'node:util';
import { agentNeverStarts, endlessPause } from '../model/bounds.ts';
import { nameOf } from '../model/chores.ts';
import type { Outcome } from '../model/events.ts';
import type { State } from '../model/state.ts';
import { TOKENS_PER_DOLLAR } from '../protocol/budget.ts';
import { codeOf, messageOf, UserError } from '../system/errors.ts';
import { count, dollars, excerpt, listed } from '../system/text.ts';
import { branchFlag } from './commands.ts';
import type { Status } from './status.ts';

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
  const chores = status.features.filter(({ state }) => state === 'done').length;
  const proven = `${passing} of ${count(total - chores, 'feature')} ${passing === 1 ? 'passes' : 'pass'}`;
  const tally = [(chores === 0 || chores < total) && proven, chores > 0 && `${count(chores, 'chore')} done`]
    .filter(Boolean)
    .join(', ');
  const onBranch = branchFlag(status.branch);
  switch (outcome) {
    case 'done': {
      const skipped = total - passing - chores - claimed;
      const rest = [claimed > 0 && `${claimed} claimed and not proven`, skipped > 0 && `${skipped} skipped`];
      const next = onBranch && `\nTo open or update its pull request, type: pawl pr${onBranch}`;
      return `Done: ${[tally, ...rest].filter(Boolean).join(', ')}.${next}`;
    }
    case 'planned': {
      const plan = status.branch ? `${status.planFile} on the branch ${status.branch}` : status.planFile;
      return `The plan has ${count(total, 'feature')}. Read ${plan}, commit any changes, and then type: pawl run${onBranch}`;
    }
    case 'stopped':
      return `Stopped, as you asked: ${tally}. ${GO_ON}`;
    case 'interrupted':
      return `Interrupted, with the work in progress saved. ${GO_ON}`;
    case 'out-of-budget': {
      const budget = `The budget of ${dollars(run.started?.limits.budget ?? 0)}`;
      if (run.tokens === 0) return `${budget} is spent: ${tally}. ${GO_ON}`;
      const [used, rate] = [run.tokens, TOKENS_PER_DOLLAR].map((tokens) => tokens.toLocaleString('en'));
      return `${budget} is used up: ${tally}. The price of ${used} tokens is unknown, and a dollar allows ${rate}. ${GO_ON}`;
    }
    case 'out-of-iterations':
      return `Stopped after ${count(run.coderSessions, 'coder session')} (--max-iterations): ${tally}. ${GO_ON}`;
    case 'same-failure': {
      const pause = endlessPause(run);
      if (pause)
        return `${pause.all} sessions in a row for ${nameOf(pause.task)} were cut short, so waiting does not help:\n${pause.reason}\nNo attempt was charged. Put that right. ${GO_ON}`;
      const { setback, testerSetback } = tasks.get(run.streak.tasks[0]!) ?? {};
      const detail = excerpt((setback ?? testerSetback)?.detail ?? '', 2000);
      const again = 'Put that right. The same command then tries them again.';
      if (!agentNeverStarts(run))
        return `${listed(run.streak.tasks)} were blocked in a row by the same failure:\n${detail}\n${again}`;
      return `Every session crashed before it did anything:\n${detail}\nIf the agent lacks a file of yours, list that in "allowRead" in pawl.json.\n${again}`;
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
  if (process.env.PAWL_DEBUG) return inspect(error);
  // The system's and git's own words name the file and the cause.
  const isOutside = /^E[A-Z]+$/.test(codeOf(error) ?? '') || messageOf(error).startsWith('git ');
  const next = isOutside
    ? `Put that right. ${GO_ON}`
    : 'This is a fault in Pawl. For a report, run it again with PAWL_DEBUG=1.';
  return `Pawl had to stop. What has landed is safe.\n${excerpt(messageOf(error), 2000)}\n${next}`;
}
