/** Which session comes next, and which limit holds one back. */
import type { Role } from '../protocol/job.ts';
import { agendaOf, type Situation } from './agenda.ts';
import { aheadFor, awaitedBy } from './ahead.ts';
import { giveUpOn, isFutile, isOverBudget } from './bounds.ts';
import type { Outcome } from './events.ts';
import { isWaiting } from './state.ts';
import { needOf } from './task/next.ts';
import { resolveTask, type ResolvedTask } from './task/resolve.ts';

const CLAIMS_A_SESSION = 5;

export function isOutOfModels({ state, rules, now }: Situation): boolean {
  return isWaiting(state, 'model', now) && (!rules.fallback || isWaiting(state, 'fallback', now));
}

/** With one job, a session starts only when it can start from all the work so far. */
export function isAllAhead({ state, rules, ahead }: Situation): boolean {
  const steps = [...state.steps.values()].filter(({ kind }) => kind !== 'reviewer');
  if (!ahead || steps.length === 0) return steps.length === 0;
  const isWaitingItsTurn = (id: string): boolean =>
    state.tasks.has(id) && ['proof', 'gate'].includes(needOf(resolveTask(ahead.project, state, id)));
  return (
    steps.every(({ tasks }) => tasks.every((id) => ahead.tasks.includes(id))) &&
    !agendaOf(ahead.project, state, rules).some(isWaitingItsTurn)
  );
}

/** The tasks that may get a session, on the branch or on top of what is at the gate. */
export function sessionAgenda({ state, rules, ahead }: Situation, open: string[], busy: Set<string>): string[] {
  const isThere = (id: string): boolean => ahead?.tasks.includes(id) ?? false;
  return (ahead ? agendaOf(ahead.project, state, rules) : open).filter(
    (id) => !busy.has(id) && awaitedBy(state, id, open).every(isThere),
  );
}

/** One tester proves several claims. One whose tester has failed before gets a session to itself. */
export function furtherClaims({ project, state }: Situation, id: string, agenda: string[]): string[] {
  const isUntried = (other: string): boolean => {
    const resolved = resolveTask(project, state, other);
    const { claimed, draft, task } = resolved;
    return claimed && !draft && needOf(resolved) === 'tester' && task.testerFailures + task.answers.length === 0;
  };
  const claims: string[] = [];
  for (const other of isUntried(id) ? agenda : []) {
    // `PAWL_ALSO` separates ids by spaces.
    if (other !== id && !/\s/.test(other) && isUntried(other) && claims.push(other) === CLAIMS_A_SESSION - 1) break;
  }
  return claims;
}

/** The most urgent session that the limits allow, or else the limit that holds one back. */
export function nextSession(
  situation: Situation,
  agenda: string[],
): { session?: { id: string; role: Role }; heldBy?: Outcome } {
  let heldBy: Outcome | undefined;
  for (const id of agenda) {
    const resolved = resolveTask((aheadFor(situation, id) ?? situation).project, situation.state, id);
    const role = needOf(resolved);
    if (role === 'gate' || role === 'proof' || role === 'audit' || giveUpOn(situation, resolved)) continue;
    const limit = limitOn(situation, role, resolved);
    if (!limit) return { session: { id, role } };
    heldBy ??= limit;
  }
  return { heldBy };
}

function limitOn(situation: Situation, role: Role, { task }: ResolvedTask): Outcome | undefined {
  const { state, rules } = situation;
  if (isOverBudget(situation)) return 'out-of-budget';
  if (isFutile(state.run)) return 'same-failure';
  // A feature whose code is written is still "running": it gets its tester, and lands.
  const finishing = role === 'tester' && task.work !== undefined && !isOutOfModels(situation);
  if (state.run.stopping && !finishing) return 'stopped';
  const starting = [...state.steps.values()].filter((step) => step.kind === 'coder' && !step.agentStarted).length;
  return role === 'coder' && state.run.coderSessions + starting >= (rules.maxIterations ?? Infinity)
    ? 'out-of-iterations'
    : undefined;
}
