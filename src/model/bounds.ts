/** Each way in which sessions could follow each other for ever, and where it ends. Pure. */
import { blobOf, featureOfCheck, isSessionsCheck, type Project } from '../project/project.ts';
import { budgetUsedBy } from '../protocol/budget.ts';
import { LONGEST_TIMER } from '../system/duration.ts';
import type { Situation } from './agenda.ts';
import { checkToSteady, choreOf, isOptional, steadyTask } from './chores.ts';
import type { EventBody, WaitKind } from './events.ts';
import { awaitsAgent, FLAKY_TIMES, quirksOf, type Run, type State } from './state.ts';
import type { Setback } from './task/parts.ts';
import type { ResolvedTask } from './task/resolve.ts';

const TESTER_FAILURES = 3;
const SAME_FAILURES = 3;
const RELAPSES = 3;
/** Once this many repairs have not helped, it is the app that fails at random. */
const STEADIED_IN_VAIN = 2;
/** A task's sessions in a row that a limit cuts short. The waits between `all` of them add up to more than a day. */
const PAUSES = { all: 110, worked: 8 };
const FIRST_WAIT_MS = 2000;
const LONGEST_WAIT_MS = 15 * 60_000;

/** Until `until`, and at least for a time that doubles. Jobs that ran into the same wall at once make one wait. */
export function nextWait(
  { waits }: Run,
  { kind, reason, until = 0, instead }: { kind: WaitKind; reason: string; until?: number; instead?: string },
  now: number,
): EventBody | undefined {
  const { times = 0, until: current = 0 } = waits[kind] ?? {};
  const backOff = now + Math.min(FIRST_WAIT_MS * 2 ** times, LONGEST_WAIT_MS);
  if (current > now && until <= current) return undefined;
  return { type: 'waiting', kind, reason, instead, until: Math.min(Math.max(until, backOff), now + LONGEST_TIMER) };
}

export function isOverBudget({ state: { run }, rules }: { state: State; rules: { budget?: number } }): boolean {
  return budgetUsedBy({ usd: run.spent, tokens: run.tokens }) >= (rules.budget ?? Infinity);
}

/** A stop waits for the running steps, and with no worker or attached agent to take them, they would never end. */
export function isStopInVain({ run, steps }: State): boolean {
  const isUntaken = steps.size > 0 && [...steps.values()].every(awaitsAgent);
  return run.stopping && (isUntaken || run.workers?.machines.length === 0);
}

/** The limit that has cut one task's sessions short too often to be one that clears. */
export function endlessPause({ pauses }: Run): { task: string; all: number; reason: string } | undefined {
  for (const [task, pause] of pauses) {
    if (pause.all >= PAUSES.all || pause.worked >= PAUSES.worked) return { task, ...pause };
  }
  return undefined;
}

/** Further sessions would end as the last ones did. */
export function isFutile(run: Run): boolean {
  return run.streak.tasks.length >= SAME_FAILURES || endlessPause(run) !== undefined;
}

/** Every session of the run has crashed before it did anything. With few features, there is no streak to show it. */
export function agentNeverStarts({ falseStarts = 0, streak }: Run): boolean {
  return falseStarts >= SAME_FAILURES && streak.tasks.length > 0;
}

/** The event that ends a task which has had all its chances, or a chore whose cause is gone. */
export function giveUpOn({ project, state, rules }: Situation, { id, task }: ResolvedTask): EventBody | undefined {
  const chore = choreOf(id);
  if (chore === 'steady' && !isSessionsCheck(project, checkToSteady(id)))
    return { type: 'dropped', task: id, text: 'The check has been replaced.' };
  if (chore === 'steady' && task.next === 'build')
    return { type: 'dropped', task: id, text: task.setback?.summary ?? '' };
  if ((state.run.relapses.get(id) ?? 0) >= RELAPSES) {
    const text = `It has passed at the gate and then failed on the branch ${RELAPSES} times, so its check depends on more than the code. ${task.setback?.summary ?? ''}`;
    return { type: 'blocked', task: id, text, signature: 'relapse' };
  }

  const outOfAttempts = task.next === 'build' && task.attempts >= (chore === 'tidy' ? 1 : rules.attempts);
  const last = task.testerFailures >= TESTER_FAILURES ? task.testerSetback : outOfAttempts ? task.setback : undefined;
  if (!last) return undefined;
  return isOptional(id)
    ? { type: 'dropped', task: id, text: last.summary, failed: true }
    : { type: 'blocked', task: id, text: last.summary, signature: signatureOf(project, id, last) };
}

/** One flaky check at a time, and each only once. */
export function nextToSteady({ project, state }: Situation): EventBody | undefined {
  const inVain = [...state.run.steadying.values()].filter(Boolean).length;
  if (inVain >= STEADIED_IN_VAIN || [...state.tasks.keys()].some((id) => choreOf(id) === 'steady')) return undefined;
  for (const check of state.quirks.keys()) {
    const times = quirksOf(state, check, blobOf(project, check)).flaky;
    if (times < FLAKY_TIMES || state.steadied.has(check) || !isSessionsCheck(project, check)) continue;
    if (!featureOfCheck(project, check)) continue;
    const text = `It has failed at random ${times} times, even alone on a fresh app.`;
    return { type: 'requested', task: steadyTask(check), text };
  }
  return undefined;
}

/**
 * Equal for two features that are held up by one cause. A check that fails without a word is no evidence of that.
 * An id may be an ordinary word of the message, so the words of every id are struck out, and not just this one's.
 */
function signatureOf(project: Project, id: string, { reason, detail }: Setback): string {
  if (reason === 'check') return detail.split('\n').length > 2 ? detail.slice(detail.indexOf('\n')).slice(0, 300) : id;
  const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];
  const ids = new Set([id, ...(project.plan?.byId.keys() ?? [])].flatMap(wordsIn));
  const words = wordsIn(detail).filter((word) => !ids.has(word) && !/\d/.test(word));
  return `${reason} ${words.join(' ').slice(0, 300)}`;
}
