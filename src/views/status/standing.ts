/** What is going on, and what to do next. The terminal and the page both say this, so a browser can bundle it. */
import { branchFlag, commandOn } from '../../api/commands.ts';
import type { FeatureStatus, Status } from '../../api/status.ts';
import type { Outcome } from '../../model/events.ts';
import { count, listed } from '../../system/text.ts';
import type { Tone } from './outcomes.ts';
import { awaitingAgent } from './phrases.ts';

const ENDINGS: Partial<Record<Outcome, [Tone, string]>> = {
  planned: ['todo', 'Planned'],
  'needs-you': ['question', 'Needs you'],
  'same-failure': ['blocked', 'Stuck'],
  stopped: ['skipped', 'Stopped'],
  interrupted: ['skipped', 'Interrupted'],
  'out-of-budget': ['skipped', 'Out of budget'],
  'out-of-iterations': ['skipped', 'Out of iterations'],
};

/** In a word or two. The person may have steered or committed since the last run ended, and that counts. */
export function headlineOf(status: Status): [Tone, string] {
  const { running, stopping, waiting, steps, killedAt, lastRun, needsYou, total } = status;
  if (running) {
    const isIdle = waiting.length > 0 || (steps.length > 0 && untakenIn(status) === steps.length);
    return ['working', stopping ? 'Stopping' : isIdle ? 'Waiting' : 'Running'];
  }
  if (killedAt) return ['blocked', 'Killed'];
  const ending = lastRun && ENDINGS[lastRun.outcome];
  if (ending) return ending;
  if (needsYou.length > 0) return ['question', 'Needs you'];
  if (hasWork(status) || total === 0 || !lastRun) return ['todo', 'Not running'];
  return status.features.some(({ state }) => state === 'todo') ? ['question', 'Stranded'] : ['passing', 'Done'];
}

/** The last run's closing words, unless they only give counts, which may have changed since. */
export function lastWordsOf({ lastRun }: Status): string | undefined {
  return lastRun && !['done', 'planned', 'blocked'].includes(lastRun.outcome) ? lastRun.message : undefined;
}

/** What the person should do, apart from the requests in `needsYou`. A command stands after "type:". */
export function nextOf(status: Status): string | undefined {
  const { running, branch, pullRequest, total, needsYou, features, passing } = status;
  const on = branchFlag(branch);
  if (untakenIn(status) > 0 && !status.stopping) return awaitingAgent(untakenIn(status));
  if (hasWork(status) || (total === 0 && needsYou.length === 0))
    return running ? undefined : `To go on, type: pawl run${on}`;

  const todo = features.filter(({ state }) => state === 'todo');
  // What waits for work in progress needs nobody.
  if (todo.length > 0 && !features.some(({ state }) => state === 'working')) {
    const awaited = new Set(todo.flatMap(({ waitsFor = [] }) => waitsFor));
    const roots = features.filter(({ id, state }) => awaited.has(id) && state !== 'todo');
    const causes = listed(roots.map(({ id, state }) => `${id} (${state})`));
    const skipped = roots.find(({ state }) => state === 'skipped');
    const undo = skipped ? ` To undo a skip, type: ${commandOn('retry', skipped.id)}` : '';
    return `Nothing is ready: ${count(todo.length, 'feature')} ${todo.length === 1 ? 'waits' : 'wait'} for ${causes}.${undo}`;
  }
  if (running || !branch || passing === 0 || pullRequest?.behind === false) return undefined;
  return `To ${pullRequest ? 'update' : 'open'} its pull request, type: pawl pr${on}`;
}

/** A run would find something to do. */
function hasWork({ features, messages, needsYou, lastRun, killedAt }: Status): boolean {
  const isReady = ({ state, waitsFor }: FeatureStatus): boolean =>
    (state === 'todo' && !waitsFor) || (state === 'claimed' && lastRun?.outcome !== 'done');
  const additions = messages.filter(({ kind, withdrawn }) => kind === 'add' && !withdrawn);
  // With every feature built, the review and the last audit may still be owed.
  const isCutShort =
    (killedAt !== undefined || lastRun?.outcome === 'interrupted') && !features.some(({ state }) => state === 'todo');
  return features.some(isReady) || additions.length > needsYou.filter(({ asked }) => asked).length || isCutShort;
}

function untakenIn({ steps }: Status): number {
  return steps.filter(({ attached }) => attached?.taken === false).length;
}
