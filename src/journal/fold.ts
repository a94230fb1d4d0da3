import { addTask, choreOf, PLAN } from './chores.ts';
import type { PawlEvent, Steering } from './events.ts';
import { applyToTask, request } from './fold-tasks.ts';
import { newRun, quirksOf, taskOf, type State } from './state.ts';
import { forgive } from './task.ts';

const KEPT_NOTES = 8;
const KEPT_HOSTS = 50;

/** Changes `state` in place, as a function of nothing but itself and the event. */
export function apply(state: State, event: PawlEvent): void {
  if ('id' in event) return steer(state, event);
  applyToRun(state, event);
  applyToStep(state, event);
  applyToTask(state, event);
  applyToCheck(state, event);
}

function applyToRun(state: State, event: PawlEvent): void {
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

function applyToStep(state: State, event: PawlEvent): void {
  if (event.type === 'step-started')
    state.steps.set(event.step, { kind: event.kind, tasks: event.tasks, startedAt: event.at });
  const step = 'step' in event && state.steps.get(event.step);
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
      step.activity = 'working';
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

function applyToCheck(state: State, event: PawlEvent): void {
  if (event.type !== 'check-collides' && event.type !== 'check-flaky') return;
  const { alone, flaky } = quirksOf(state, event.check, event.blob);
  const collides = event.type === 'check-collides';
  state.quirks.set(event.check, { blob: event.blob, alone: alone || collides, flaky: flaky + Number(!collides) });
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
