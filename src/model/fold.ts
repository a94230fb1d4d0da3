import { applyToStandsOn } from './ahead.ts';
import { addTask, PLAN, REPAIR, SETUP, steadyTask } from './chores.ts';
import { isSteering, type EventOf, type PawlEvent, type Steering } from './events.ts';
import { taskOfAddition, withNote } from './messages.ts';
import { isClosedChore, newRun, quirksOf, taskOf, type State, type Step } from './state.ts';
import { applyToTask, request } from './task/fold.ts';
import { dropRulings, forgive, isSameFeature, sideOf } from './task/task.ts';

const KEPT_HOSTS = 50;

/** Changes `state` in place, as a function of nothing but itself and the event. */
export function apply(state: State, event: PawlEvent): void {
  if (isSteering(event)) return steer(state, event);
  applyToRun(state, event);
  state.run.aliveAt = event.at;
  applyToStep(state, event);
  applyToTask(state, event);
  applyToStandsOn(state, event);
  applyToCheck(state, event);
}

function applyToRun(state: State, event: PawlEvent): void {
  const { run } = state;
  switch (event.type) {
    case 'run-started':
      return startRun(state, event);
    case 'run-ended':
      run.ended = event;
      break;
    case 'waiting':
      run.waits[event.kind] = {
        until: event.until,
        reason: event.reason,
        instead: event.instead,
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

/** What failed for a reason that the person has had the chance to fix gets another go. */
function startRun(state: State, event: EventOf<'run-started'>): void {
  const { started, ended, streak, falseStarts } = state.run;
  const agentWasAtFault = Boolean(falseStarts && started?.agents && started.agents !== event.agents);
  const again = [PLAN, SETUP, ...(ended?.outcome === 'same-failure' || agentWasAtFault ? streak.tasks : [])];
  for (const [id, task] of state.tasks) {
    if (!task.blocked || task.blocked.question) continue;
    if (again.includes(id)) forgive(task);
    else if (task.attempts === started?.limits.attempts && task.attempts < event.limits.attempts)
      task.blocked = undefined;
  }
  // The project's own check may have failed for want of something outside the tree.
  if (state.tasks.get(REPAIR)?.blocked) state.audited = undefined;
  state.run = { ...newRun(), started: event };
  state.splits = [];
  state.deniedHosts.clear();
}

function applyToStep(state: State, event: PawlEvent): void {
  if (event.type === 'step-started')
    state.steps.set(event.step, { kind: event.kind, tasks: event.tasks, startedAt: event.at });
  const step = 'step' in event && state.steps.get(event.step);
  if (!step) return;
  switch (event.type) {
    case 'session-started':
      step.session = event.session;
      if (isClosedChore(state, event.session.task)) break;
      taskOf(state, event.session.task).wording = event.session.wording;
      for (const { task, wording } of event.session.also ?? []) taskOf(state, task).wording = wording;
      if (!event.session.resumed && event.session.role !== 'tester') dropRulings(taskOf(state, event.session.task));
      break;
    case 'left-out': {
      const { task = '', role } = step.session ?? {};
      if (!role || isClosedChore(state, task)) break;
      const { leftOut } = taskOf(state, task);
      if (event.total > 0) leftOut[sideOf(role)] = event;
      else delete leftOut[sideOf(role)];
      break;
    }
    case 'assigned':
      step.machine = event.machine;
      break;
    case 'offered':
      step.offered = event.session;
      step.activity = 'waiting for an attached agent';
      break;
    case 'agent-started':
      if (step.kind === 'coder' && !step.agentStarted) state.run.coderSessions++;
      if (!step.session?.metered) setCostUnknown(state, step, true);
      step.agentStarted = true;
      step.activity = 'working';
      break;
    case 'activity':
      step.activity = event.text;
      break;
    case 'spent':
      state.spent += event.usd;
      state.run.spent += event.usd;
      for (const id of step.tasks)
        state.run.spentOn.set(id, (state.run.spentOn.get(id) ?? 0) + event.usd / step.tasks.length);
      state.run.tokens += event.tokens ?? 0;
      step.paid = true;
      setCostUnknown(state, step, Boolean(event.unknown));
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

function setCostUnknown(state: State, step: Step, unknown: boolean): void {
  const change = Number(unknown) - Number(step.costUnknown ?? false);
  step.costUnknown = unknown;
  state.unknownCosts += change;
  state.run.unknownCosts += change;
}

function applyToCheck(state: State, event: PawlEvent): void {
  if (event.type !== 'check-collides' && event.type !== 'check-flaky') return;
  const { alone, flaky } = quirksOf(state, event.check, event.blob);
  const collides = event.type === 'check-collides';
  if (event.disturbs) state.disturbed.add(event.disturbs);
  const isRepaired = state.run.steadying.has(event.check) && !state.tasks.has(steadyTask(event.check));
  if (isRepaired && !collides) state.run.steadying.set(event.check, true);
  state.quirks.set(event.check, { blob: event.blob, alone: alone || collides, flaky: flaky + Number(!collides) });
}

function steer(state: State, event: Steering): void {
  if (state.heard.has(event.id)) return;
  state.heard.add(event.id);
  if ('task' in event && event.wording) {
    // Between runs, nothing has noticed yet that another feature has taken the id.
    const { wording } = taskOf(state, event.task);
    if (wording && !isSameFeature(wording, event.wording)) state.tasks.delete(event.task);
    taskOf(state, event.task).wording ??= event.wording;
  }
  switch (event.type) {
    case 'add':
      return request(state, addTask(++state.additions), event);
    case 'note':
      state.notes = withNote(state.notes, { id: `note:${++state.noted}`, text: event.text });
      return;
    case 'answer': {
      const task = taskOf(state, event.task);
      task.answers.push({ question: task.blocked?.text ?? '', answer: event.text });
      state.run.relapses.delete(event.task);
      if (task.blocked?.question) task.blocked = undefined;
      else forgive(task);
      return;
    }
    case 'retry':
      state.run.relapses.delete(event.task);
      return forgive(taskOf(state, event.task));
    case 'skip':
      if (!isClosedChore(state, event.task)) taskOf(state, event.task).skipped = true;
      return;
    case 'stop':
      state.run.stopping = true;
      return;
    case 'withdraw': {
      const addition = state.tasks.get(taskOfAddition(event.message));
      if (addition) addition.skipped = true;
      if (event.message === 'stop') state.run.stopping = false;
      state.notes = state.notes.filter(({ id }) => id !== event.message);
    }
  }
}
