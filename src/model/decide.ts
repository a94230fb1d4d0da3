/** The coordinator's mind: from the project, the state and the time, the one next thing to do. It touches nothing. */
import { agendaOf, isBuilt, openChores, type Rules, type Situation } from './agenda.ts';
import { awaitedBy } from './ahead.ts';
import { isAuditDue, isThoroughAuditDue } from './audit.ts';
import { agentNeverStarts, giveUpOn, isOverBudget, nextToSteady } from './bounds.ts';
import { choreOf, REVIEW, SETUP, TIDY } from './chores.ts';
import type { EventBody, Outcome, StepKind } from './events.ts';
import { furtherClaims, isAllAhead, isOutOfModels, nextSession, sessionAgenda } from './sessions.ts';
import { setUpEvent } from './set-up.ts';
import { isWaiting, type State } from './state.ts';
import { needOf } from './task/next.ts';
import { currentTask, resolveTask, wordingOf, type ResolvedTask } from './task/resolve.ts';

const LARGEST_BATCH = 32;
const LANDINGS_A_REVIEW = 20;

export type Action =
  | { kind: 'record'; event: EventBody }
  | { kind: 'start'; step: StepKind; tasks: string[] }
  /** Until a step ends, the person steers, or a wait is over. */
  | { kind: 'wait' }
  | { kind: 'finish'; outcome: Outcome };

const WAIT: Action = { kind: 'wait' };

export function decide(situation: Situation): Action {
  const { project, state, rules } = situation;
  const steps = [...state.steps.values()];
  const busy = new Set(steps.flatMap((step) => step.tasks));
  const event = nextReworded(situation, busy) ?? (busy.has(SETUP) ? undefined : setUpEvent(situation));
  if (event) return { kind: 'record', event };

  const open = agendaOf(project, state, rules);
  const agenda = open.filter((id) => !busy.has(id) && awaitedBy(state, id, open).length === 0);
  const begun = agenda.filter((id) => state.tasks.has(id)).map((id) => resolveTask(project, state, id));
  const needing = (need: StepKind): string[] => begun.filter((one) => needOf(one) === need).map(({ id }) => id);
  const running = (...kinds: StepKind[]): number => steps.filter((step) => kinds.includes(step.kind)).length;
  const mayCheck = !isWaiting(state, 'checks', situation.now);

  const exhausted = begun.map((one) => giveUpOn(situation, one)).find(Boolean);
  if (exhausted) return { kind: 'record', event: exhausted };

  // Nothing is built on a commit that has not been proven, and nothing can be proven before the project is set up.
  if (running('audit') > 0) return WAIT;
  if (project.plan && !state.tasks.has(SETUP) && (isAuditDue(project, state) || needing('audit').length > 0)) {
    return running('gate') === 0 && mayCheck ? { kind: 'start', step: 'audit', tasks: [] } : WAIT;
  }

  const batch = nextBatch(
    state,
    begun.filter((one) => needOf(one) === 'gate'),
    running('gate'),
    rules,
  );
  if (batch.length > 0 && mayCheck) return { kind: 'start', step: 'gate', tasks: batch };
  const [unproven] = needing('proof');
  if (unproven && mayCheck && running('proof') < rules.jobs) return { kind: 'start', step: 'proof', tasks: [unproven] };

  const chore = dueChore(situation);
  if (chore) return { kind: 'record', event: chore };

  // A review takes no slot, and so holds up no other work.
  const checking = batch.length > 0 || unproven !== undefined;
  const working = steps.length - running('reviewer');
  const hasSlot =
    rules.jobs === 1 ? !checking && isAllAhead(situation) : working - running('gate', 'proof') < rules.jobs;
  const { session, heldBy } = nextSession(
    situation,
    hasSlot ? sessionAgenda(situation, open, busy) : needing('reviewer'),
  );
  if (session && mayCheck && !isOutOfModels(situation))
    return { kind: 'start', step: session.role, tasks: [session.id, ...furtherClaims(situation, session.id, agenda)] };

  if (working > 0 || checking || session) return WAIT;
  if (isThoroughAuditDue(situation)) return mayCheck ? { kind: 'start', step: 'audit', tasks: [] } : WAIT;
  if (steps.length > 0) return WAIT;
  // Done outranks every limit.
  if (isBuilt(situation)) return { kind: 'finish', outcome: rules.planOnly ? 'planned' : 'done' };
  return { kind: 'finish', outcome: heldBy ?? (agentNeverStarts(state.run) ? 'same-failure' : 'blocked') };
}

/** No state follows a bare id to a feature that asks for something else. */
function nextReworded({ project, state }: Situation, busy: Set<string>): EventBody | undefined {
  for (const [id, { wording }] of state.tasks) {
    if (!wording || busy.has(id)) continue;
    if (!currentTask(project, state, id)) return { type: 'reworded', task: id };
    const now = wordingOf(project.plan!.byId.get(id)!);
    if (now.criteria !== wording.criteria) return { type: 'reworded', task: id, wording: now };
  }
  return undefined;
}

/**
 * Waiting candidates are tested together. A later batch may start on top of one that is still being tested, which
 * saves its candidates the wait, but not while the parts of a red batch are being tried.
 */
function nextBatch(state: State, candidates: ResolvedTask[], gates: number, rules: Rules): string[] {
  const waiting = candidates.map(({ id }) => id);
  const part = state.splits
    .map((group) => group.filter((id) => waiting.includes(id)))
    .find((group) => group.length > 0);
  if (part) return gates === 0 ? part : [];
  if (gates >= Math.min(Math.ceil(rules.jobs / 4), 4)) return [];
  // One that is owed a second look will not land yet, and would keep the others from it.
  const single = candidates.find(({ id, read }) => choreOf(id) || read.length > 0);
  return single ? [single.id] : waiting.slice(0, LARGEST_BATCH);
}

function dueChore(situation: Situation): EventBody | undefined {
  const { project, state, rules } = situation;
  if (!project.plan || rules.planOnly || state.run.stopping || isOverBudget(situation)) return undefined;
  const request = (task: string) => ({ type: 'requested', task, text: '' }) as const;

  const steady = nextToSteady(situation);
  if (steady) return steady;
  if (rules.tidyEvery && state.landingsSince.tidy >= rules.tidyEvery && !state.tasks.has(TIDY)) return request(TIDY);

  if (rules.reviews === 0 || state.tasks.has(REVIEW) || state.unreviewed.length === 0) return undefined;
  const review = { ...request(REVIEW), features: state.unreviewed };
  if (!isBuilt(situation))
    return state.landingsSince.review >= LANDINGS_A_REVIEW ? { ...review, periodic: true } : undefined;
  const quiet = state.steps.size === 0 && openChores(state).length === 0;
  return quiet && state.reviews < rules.reviews ? review : undefined;
}
