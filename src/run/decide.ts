/** The coordinator's mind: from the project, the state and the time, the one next thing to do. It touches nothing. */
import type { Role } from '../jobs/job.ts';
import { choreOf, isOptional, isPlanning, PLAN, REVIEW, steadyTask, TIDY } from '../journal/chores.ts';
import type { EventBody, Outcome, Setback, StepKind, WaitKind } from '../journal/events.ts';
import { quirksOf, type State } from '../journal/state.ts';
import { blobOf, isSessionsCheck, type Project } from '../project/project.ts';
import { agendaOf, type Rules } from './agenda.ts';
import { aboutToOutrank } from './chains.ts';
import { isSettled, needOf, standingOf, type Standing } from './needs.ts';

const TESTER_MISSES = 3;
const SAME_FAILURES = 3;
const FLAKY_TIMES = 2;
const LARGEST_BATCH = 32;

export interface Situation {
  project: Project;
  state: State;
  rules: Rules;
  now: number;
}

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
  const agenda = agendaOf(project, state, rules).filter((id) => !busy.has(id));
  const begun = agenda.filter((id) => state.tasks.has(id)).map((id) => standingOf(project, state, id));
  const needing = (need: StepKind): string[] => begun.filter((one) => needOf(one) === need).map(({ id }) => id);
  const running = (...kinds: StepKind[]): number => steps.filter((step) => kinds.includes(step.kind)).length;
  const mayCheck = !isWaiting(situation, 'checks');

  const exhausted = begun.map((one) => giveUpOn(one, rules)).find(Boolean);
  if (exhausted) return { kind: 'record', event: exhausted };

  // Nothing is built on a commit that has not been proven.
  if (running('audit') > 0) return WAIT;
  if (project.plan && (state.proven !== project.commit || needing('audit').length > 0)) {
    return running('gate') === 0 && mayCheck ? { kind: 'start', step: 'audit', tasks: [] } : WAIT;
  }

  const batch = nextBatch(state, needing('gate'), running('gate'), rules);
  if (batch.length > 0 && mayCheck) return { kind: 'start', step: 'gate', tasks: batch };
  const [unproven] = needing('proof');
  if (unproven && mayCheck && running('proof') < rules.jobs) return { kind: 'start', step: 'proof', tasks: [unproven] };

  const chore = dueChore(situation);
  if (chore) return { kind: 'record', event: chore };

  // With one job a candidate keeps its slot until it lands, so that each session starts from the last landing.
  const checking = batch.length > 0 || unproven !== undefined;
  const slots =
    rules.jobs === 1 ? Number(steps.length === 0 && !checking) : rules.jobs - steps.length + running('gate', 'proof');
  const { session, heldBy } = nextSession(situation, slots > 0 ? agenda : []);
  const kept = session ? aboutToOutrank(session.id, situation) : 0;
  if (session && slots > kept && mayCheck && !isWaiting(situation, 'model'))
    return { kind: 'start', step: session.role, tasks: [session.id] };

  if (steps.length > 0 || checking || session) return WAIT;
  return { kind: 'finish', outcome: isDone(situation) ? (rules.planOnly ? 'planned' : 'done') : (heldBy ?? 'blocked') };
}

function isWaiting({ state, now }: Situation, on: WaitKind): boolean {
  return now < (state.run.waits[on]?.until ?? 0);
}

function giveUpOn({ id, task }: Standing, rules: Rules): EventBody | undefined {
  const chore = choreOf(id);
  const outOfAttempts = task.next === 'build' && task.attempts >= (chore === 'tidy' ? 1 : rules.attempts);
  if (chore === 'steady' && task.next === 'build')
    return { type: 'dropped', task: id, text: task.setback?.summary ?? '' };
  const last = task.misses >= TESTER_MISSES ? task.miss : outOfAttempts ? task.setback : undefined;
  if (!last) return undefined;
  return isOptional(id)
    ? { type: 'dropped', task: id, text: last.summary }
    : { type: 'blocked', task: id, text: last.summary, signature: signatureOf(id, last) };
}

/** Equal for two features that are held up by one cause. A check that fails without a word is no evidence of that. */
function signatureOf(id: string, { reason, detail }: Setback): string {
  if (reason === 'check') return detail.split('\n').length > 2 ? detail.slice(detail.indexOf('\n')).slice(0, 300) : id;
  return `${reason} ${detail.replaceAll(id, '').replace(/\d+/g, '').slice(0, 300)}`;
}

/**
 * Waiting candidates are tested together. A later batch may start on top of one that is still being tested, which
 * saves its candidates the wait, but not while the parts of a red batch are being tried.
 */
function nextBatch(state: State, waiting: string[], gates: number, rules: Rules): string[] {
  const part = state.splits
    .map((group) => group.filter((id) => waiting.includes(id)))
    .find((group) => group.length > 0);
  if (part) return gates === 0 ? part : [];
  if (gates >= Math.min(Math.ceil(rules.jobs / 4), 4)) return [];
  const chore = waiting.find((id) => choreOf(id));
  return chore ? [chore] : waiting.slice(0, LARGEST_BATCH);
}

function dueChore(situation: Situation): EventBody | undefined {
  const { project, state, rules } = situation;
  if (!project.plan || rules.planOnly || state.run.stopping || isOverBudget(situation)) return undefined;
  const request = (task: string, text = ''): EventBody | undefined =>
    state.tasks.has(task) ? undefined : { type: 'requested', task, text };

  for (const check of state.quirks.keys()) {
    const times = quirksOf(state, check, blobOf(project, check)).flaky;
    if (times < FLAKY_TIMES || state.beyondRepair.has(check) || !isSessionsCheck(project, check)) continue;
    const event = request(steadyTask(check), `It has failed at random ${times} times, even alone on a fresh app.`);
    if (event) return event;
  }
  if (rules.tidyEvery && state.landingsSince.tidy >= rules.tidyEvery && !state.tasks.has(TIDY)) return request(TIDY);

  const reviewable = project.brief !== undefined && state.reviews < rules.reviews && state.landingsSince.review > 0;
  const quiet = state.steps.size === 0 && ![...state.tasks.keys()].some((id) => choreOf(id) && id !== PLAN);
  const allPass = (): boolean =>
    project.plan!.features.every((feature) => isSettled(project, feature, rules.trustClaims));
  return reviewable && quiet && allPass() ? request(REVIEW) : undefined;
}

/** The most urgent session that the limits allow, or else the limit that holds one back. */
function nextSession(
  situation: Situation,
  agenda: string[],
): { session?: { id: string; role: Role }; heldBy?: Outcome } {
  let heldBy: Outcome | undefined;
  for (const id of agenda) {
    const standing = standingOf(situation.project, situation.state, id);
    const role = needOf(standing);
    if (role === 'gate' || role === 'proof' || role === 'audit') continue;
    const limit = limitOn(situation, role, standing);
    if (!limit) return { session: { id, role } };
    heldBy ??= limit;
  }
  return { heldBy };
}

function limitOn(situation: Situation, role: Role, { task }: Standing): Outcome | undefined {
  const { state, rules } = situation;
  if (isOverBudget(situation)) return 'out-of-budget';
  if (state.run.streak.tasks.length >= SAME_FAILURES) return 'same-failure';
  // A feature whose code is written is still "running": it gets its tester, and lands.
  const finishing = role === 'tester' && task.work !== undefined && !isWaiting(situation, 'model');
  if (state.run.stopping && !finishing) return 'stopped';
  const starting = [...state.steps.values()].filter((step) => step.kind === 'coder' && !step.agentStarted).length;
  return role === 'coder' && state.run.coderSessions + starting >= (rules.maxIterations ?? Infinity)
    ? 'out-of-iterations'
    : undefined;
}

export function isOverBudget({ state, rules }: Pick<Situation, 'state' | 'rules'>): boolean {
  return state.run.spent >= (rules.budget ?? Infinity);
}

/** Done outranks every limit. What the person skipped, and a chore that only polishes, do not stand in its way. */
function isDone({ project, state, rules }: Situation): boolean {
  if (!project.plan) return false;
  const owed = [...state.tasks.keys()].filter((id) => choreOf(id) && id !== PLAN && !isOptional(id));
  if (rules.planOnly) return !owed.some(isPlanning);
  const settled = project.plan.features.every(
    (feature) => isSettled(project, feature, rules.trustClaims) || state.tasks.get(feature.id)?.skipped,
  );
  return settled && owed.length === 0;
}
