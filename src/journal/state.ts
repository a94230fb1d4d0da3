/** The coordinator's memory, folded from the journal. What passes is not here: that is in git. */
import { addTask, checkToSteady, choreOf, PLAN, REPAIR, REVIEW, TIDY } from './chores.ts';
import type {
  CheckEvent,
  PawlEvent,
  RunEvent,
  SessionStart,
  Steering,
  StepEvent,
  StepKind,
  TaskEvent,
  WaitKind,
} from './events.ts';
import { forgive, newTask, turnBack, type Task } from './task.ts';

const KEPT_NOTES = 8;
const KEPT_SUSPECTS = 20;
const KEPT_HOSTS = 50;

type At<E> = E & { at: number };
type EventOf<T extends PawlEvent['type']> = Extract<PawlEvent, { type: T }>;

export interface Step {
  kind: StepKind;
  tasks: string[];
  startedAt: number;
  session?: SessionStart;
  /** What its session did has been recorded, so there is nothing to salvage. */
  concluded?: boolean;
  agentStarted?: boolean;
  advancing?: EventOf<'advancing'>;
  activity?: string;
  machine?: string;
}

export interface Run {
  started?: EventOf<'run-started'>;
  ended?: EventOf<'run-ended'>;
  spent: number;
  coderSessions: number;
  landed: string[];
  stopping: boolean;
  workers?: EventOf<'workers'>;
  /** `times` counts the waits in a row, which grow. */
  waits: Partial<Record<WaitKind, { until: number; reason: string; times: number }>>;
  /** The features that were blocked one after another by the same failure. */
  streak: { signature: string; tasks: string[] };
}

export interface Quirks {
  alone: boolean;
  flaky: number;
}

export interface State {
  tasks: Map<string, Task>;
  steps: Map<string, Step>;
  /** The commit at which every passing feature's check was last seen to pass. */
  proven?: string;
  /** The parts of a red batch, to be tried apart. */
  splits: string[][];
  /** By check: whether it passes only alone, and how often it has failed at random. */
  quirks: Map<string, Quirks & { blob: string }>;
  /** Flaky checks that a tester has tried to steady in vain. */
  beyondRepair: Set<string>;
  /** Checks that failed lately, the latest first. */
  suspects: string[];
  /** By feature: criteria that no script can judge, with the tester's verdict. */
  judged: Map<string, string[]>;
  notes: string[];
  deniedHosts: Set<string>;
  heard: Set<string>;
  additions: number;
  reviews: number;
  landingsSince: { review: number; tidy: number };
  spent: number;
  /** The latest run. */
  run: Run;
}

export function newState(): State {
  return {
    tasks: new Map(),
    steps: new Map(),
    splits: [],
    quirks: new Map(),
    beyondRepair: new Set(),
    suspects: [],
    judged: new Map(),
    notes: [],
    deniedHosts: new Set(),
    heard: new Set(),
    additions: 0,
    reviews: 0,
    landingsSince: { review: 0, tidy: 0 },
    spent: 0,
    run: newRun(),
  };
}

function newRun(): Run {
  return { spent: 0, coderSessions: 0, landed: [], stopping: false, waits: {}, streak: { signature: '', tasks: [] } };
}

/** Changes `state` in place, as a function of nothing but itself and the event. */
export function apply(state: State, event: PawlEvent): void {
  if ('id' in event) return steer(state, event);
  applyToRun(state, event as At<RunEvent>);
  applyToStep(state, event as At<StepEvent>);
  applyToTask(state, event as At<TaskEvent>);
  applyToCheck(state, event as At<CheckEvent>);
}

function taskOf(state: State, id: string): Task {
  if (!state.tasks.has(id)) state.tasks.set(id, newTask());
  return state.tasks.get(id)!;
}

function applyToRun(state: State, event: At<RunEvent>): void {
  const { run } = state;
  switch (event.type) {
    case 'run-started': {
      // What failed for a reason that the person has had the chance to fix gets another go.
      const again = [PLAN, ...(run.ended?.outcome === 'same-failure' ? run.streak.tasks : [])];
      for (const [id, task] of state.tasks) {
        if (!task.blocked || task.blocked.question) continue;
        if (again.includes(id)) forgive(task);
        else if (task.attempts === run.started?.limits.attempts && task.attempts < event.limits.attempts)
          task.blocked = undefined;
      }
      state.run = { ...newRun(), started: event };
      state.splits = [];
      state.deniedHosts.clear();
      break;
    }
    case 'run-ended':
      run.ended = event;
      break;
    case 'waiting':
      run.waits[event.kind] = {
        until: event.until,
        reason: event.reason,
        times: (run.waits[event.kind]?.times ?? 0) + 1,
      };
      break;
    case 'workers':
      run.workers = event;
      break;
    case 'host-denied':
      if (state.deniedHosts.size < KEPT_HOSTS) state.deniedHosts.add(event.host);
      break;
    default:
  }
}

function applyToStep(state: State, event: At<StepEvent>): void {
  if (event.type === 'step-started')
    state.steps.set(event.step, { kind: event.kind, tasks: event.tasks, startedAt: event.at });
  const step = state.steps.get(event.step);
  if (!step) return;
  switch (event.type) {
    case 'session-started':
      step.session = event.session;
      // Repairs were made for one piece of work, and do not outlive it.
      if (!event.session.resumed && event.session.role !== 'tester')
        taskOf(state, event.session.task).repairs = undefined;
      break;
    case 'assigned':
      step.machine = event.machine;
      break;
    case 'agent-started':
      if (step.kind === 'coder' && !step.agentStarted) state.run.coderSessions++;
      step.agentStarted = true;
      break;
    case 'activity':
      step.activity = event.text;
      break;
    case 'spent':
      state.spent += event.usd;
      state.run.spent += event.usd;
      break;
    case 'advancing':
      step.advancing = event;
      break;
    case 'step-ended':
      state.steps.delete(event.step);
      break;
    default:
  }
}

function applyToTask(state: State, event: At<TaskEvent>): void {
  const step = 'step' in event ? state.steps.get(event.step) : undefined;
  if (step && 'task' in event) conclude(state, step, event.type === 'paused');
  if ('work' in event && event.work) taskOf(state, event.task).work = event.work;

  switch (event.type) {
    case 'requested':
      return request(state, event.task, event.text);
    case 'submitted':
      return void Object.assign(taskOf(state, event.task), { next: 'submit', ruled: [] } satisfies Partial<Task>);
    case 'check-written':
      return void Object.assign(taskOf(state, event.task), {
        next: 'submit',
        draft: event.draft,
        miss: undefined,
      } satisfies Partial<Task>);
    case 'proved': {
      const { draft, repairs, work } = taskOf(state, event.task);
      if (draft && event.proof) Object.assign(draft, { proof: event.proof, provenFor: work?.commit });
      else if (repairs) repairs.proven = true;
      return;
    }
    case 'disputed':
      return void Object.assign(taskOf(state, event.task), {
        next: 'dispute',
        dispute: { checks: event.checks, detail: event.detail },
      } satisfies Partial<Task>);
    case 'checks-repaired': {
      const task = taskOf(state, event.task);
      const ruled = [...task.ruled, ...(task.dispute?.checks ?? [])];
      Object.assign(task, {
        next: 'submit',
        repairs: { ...event.repairs },
        ruled,
        miss: undefined,
      } satisfies Partial<Task>);
      if (task.draft && event.repairs.checks.includes(task.draft.check))
        task.draft = { ...task.draft, proof: undefined };
      return;
    }
    case 'turned-back':
      suspect(state, event.setback.reason === 'regression' ? event.setback.checks : []);
      return turnBack(taskOf(state, event.task), event.setback);
    case 'asked': {
      const task = taskOf(state, event.task);
      task.blocked = { question: true, text: event.text };
      if (step?.kind === 'gate') task.next = 'build';
      return;
    }
    case 'excused':
      taskOf(state, event.task).excuses++;
      if (event.steady) state.proven = undefined;
      return;
    case 'split':
      state.splits = [
        ...event.groups,
        ...state.splits.filter((group) => !group.some((id) => step?.tasks.includes(id))),
      ];
      return;
    case 'landed':
      return land(state, event);
    case 'blocked': {
      taskOf(state, event.task).blocked = { question: false, text: event.text };
      const { streak } = state.run;
      state.run.streak = {
        signature: event.signature,
        tasks: [...(streak.signature === event.signature ? streak.tasks : []), event.task],
      };
      return;
    }
    case 'dropped':
      if (choreOf(event.task) === 'steady') state.beyondRepair.add(checkToSteady(event.task));
      return void state.tasks.delete(event.task);
    case 'reopened': {
      // A claim that was refuted keeps the check that refuted it.
      const { draft, answers = [], skipped } = state.tasks.get(event.task) ?? {};
      return void state.tasks.set(event.task, {
        ...newTask(),
        draft,
        answers,
        skipped,
        setback: event.setback,
        reopened: true,
      });
    }
    case 'audited':
      state.proven = event.commit;
      delete state.run.waits.checks;
      if (event.broken) state.tasks.set(REPAIR, { ...newTask(), setback: event.broken });
      else state.tasks.delete(REPAIR);
      return;
    default:
  }
}

/** A step has come to an outcome for a task. Unless it was only cut short, whatever it waited for is back. */
function conclude(state: State, step: Step, paused: boolean): void {
  step.concluded = true;
  if (!paused) {
    const kind = step.session ? 'model' : 'checks';
    if ((state.run.waits[kind]?.until ?? 0) <= step.startedAt) delete state.run.waits[kind];
    state.splits = state.splits.filter((group) => !group.every((id) => step.tasks.includes(id)));
  } else if (step.kind === 'coder' && step.agentStarted) {
    state.run.coderSessions--;
  }
}

function request(state: State, id: string, text: string): void {
  const task = { ...newTask(), request: text };
  state.tasks.set(
    id,
    choreOf(id) === 'steady'
      ? { ...task, next: 'dispute', dispute: { checks: [checkToSteady(id)], detail: text } }
      : task,
  );
  if (id === TIDY) state.landingsSince.tidy = 0;
  if (id === REVIEW) {
    state.reviews++;
    state.landingsSince.review = 0;
  }
}

function land(state: State, event: EventOf<'landed'>): void {
  for (const check of state.tasks.get(event.task)?.repairs?.checks ?? []) state.quirks.delete(check);
  state.tasks.delete(event.task);
  state.proven = event.tip;
  state.run.streak = newRun().streak;
  state.splits = state.splits
    .map((group) => group.filter((id) => id !== event.task))
    .filter((group) => group.length > 0);
  if (choreOf(event.task)) return;
  state.run.landed.push(event.task);
  state.landingsSince.review++;
  state.landingsSince.tidy++;
  if (event.judged.length > 0) state.judged.set(event.task, event.judged);
  else state.judged.delete(event.task);
}

function applyToCheck(state: State, event: At<CheckEvent>): void {
  if (event.type !== 'check-collides' && event.type !== 'check-flaky') return;
  const { alone, flaky } = quirksOf(state, event.check, event.blob);
  const collides = event.type === 'check-collides';
  state.quirks.set(event.check, { blob: event.blob, alone: alone || collides, flaky: flaky + Number(!collides) });
}

export function quirksOf(state: State, check: string, blob: string): Quirks {
  const known = state.quirks.get(check);
  return known && known.blob === blob ? known : { alone: false, flaky: 0 };
}

function suspect(state: State, checks: string[] = []): void {
  state.suspects = [...new Set([...checks, ...state.suspects])].slice(0, KEPT_SUSPECTS);
}

function steer(state: State, event: Steering): void {
  if (state.heard.has(event.id)) return;
  state.heard.add(event.id);
  switch (event.type) {
    case 'add':
      state.reviews = 0;
      return request(state, addTask(++state.additions), event.text);
    case 'note':
      state.notes = [...state.notes, event.text].slice(-KEPT_NOTES);
      return;
    case 'answer': {
      const task = taskOf(state, event.task);
      task.answers.push({ question: task.blocked?.text ?? '', answer: event.text });
      if (task.blocked?.question) task.blocked = undefined;
      else forgive(task);
      return;
    }
    case 'retry':
      return forgive(taskOf(state, event.task));
    case 'skip':
      if (choreOf(event.task) === 'add') state.tasks.delete(event.task);
      else taskOf(state, event.task).skipped = true;
      return;
    case 'stop':
      state.run.stopping = true;
  }
}
