/** A task's way from its first session to the branch, event by event. */
import { checkToSteady, choreOf, REPAIR, REVIEW, TIDY } from '../chores.ts';
import type { EventOf, PawlEvent } from '../events.ts';
import { isClosedChore, newRun, taskOf, type Run, type State, type Step } from '../state.ts';
import { forgetWork, newTask, turnBack, type Task } from './task.ts';

const KEPT_SUSPECTS = 20;

export function applyToTask(state: State, event: PawlEvent): void {
  const step = 'step' in event ? state.steps.get(event.step) : undefined;
  if (step && 'task' in event) conclude(state, step, event);
  if ('task' in event && isClosedChore(state, event.task) && !['requested', 'landed'].includes(event.type)) return;
  if ('work' in event && event.work) taskOf(state, event.task).work = event.work;

  switch (event.type) {
    case 'requested':
      return request(state, event.task, event.text);
    case 'submitted':
      return void Object.assign(taskOf(state, event.task), {
        next: 'submit',
        ruled: [],
      } satisfies Partial<Task>);
    case 'check-written':
      return void Object.assign(taskOf(state, event.task), {
        next: 'submit',
        draft: event.draft,
        testerSetback: undefined,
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
        testerSetback: undefined,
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
      taskOf(state, event.task).blamelessFailures++;
      if (event.steady) state.audited = undefined;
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
      if (choreOf(event.task) === 'steady') state.run.steadying.set(checkToSteady(event.task), true);
      return void state.tasks.delete(event.task);
    case 'lost':
      return forgetWork(taskOf(state, event.task));
    case 'reopened': {
      noteRelapse(state, event.task);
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
      if (!event.broken) state.tasks.delete(REPAIR);
      else if (state.brokenAt !== event.commit || !state.tasks.has(REPAIR)) {
        noteRelapse(state, REPAIR);
        state.tasks.set(REPAIR, { ...newTask(), setback: event.broken });
      }
      state.brokenAt = event.broken && event.commit;
      state.audited = event.commit;
      delete state.run.waits.checks;
      return;
    default:
  }
}

/** A step has come to an outcome for a task. Unless it was only cut short, whatever it waited for is back. */
function conclude(state: State, step: Step, event: Extract<PawlEvent, { task: string }>): void {
  const { run } = state;
  step.concluded = true;
  if (event.type === 'paused') return notePause(run, step, event);

  const kind = step.session ? 'model' : 'checks';
  if ((run.waits[kind]?.until ?? 0) <= step.startedAt) delete run.waits[kind];
  state.splits = state.splits.filter((group) => !group.every((id) => step.tasks.includes(id)));
  if (!step.agentStarted) return;
  run.pauses.delete(event.task);
  const crash = event.type === 'turned-back' && event.setback.reason === 'crash' ? event.setback : undefined;
  const isFalseStart = crash?.progressed === false && !step.paid;
  run.falseStarts = isFalseStart && run.falseStarts !== undefined ? run.falseStarts + 1 : undefined;
}

/** Waiting out a limit is free, but a session that did work was paid for, and counts. */
function notePause(run: Run, step: Step, { task, work, worked, reason }: EventOf<'paused'>): void {
  // A killed run's session is concluded by the next run, which never counted it.
  if (step.startedAt < (run.started?.at ?? 0)) return;
  const didWork = Boolean(work ?? (worked || step.paid));
  if (step.kind === 'coder' && step.agentStarted && !didWork) run.coderSessions--;
  const before = run.pauses.get(task) ?? { all: 0, worked: 0 };
  run.pauses.set(task, { all: before.all + 1, worked: before.worked + Number(didWork), reason });
}

/** `audited` is unset when the gate has found the branch itself red, and set when the person has committed on top. */
function noteRelapse({ audited, run }: State, task: string): void {
  if (audited === undefined) run.relapses.set(task, (run.relapses.get(task) ?? 0) + 1);
}

export function request(state: State, id: string, text: string): void {
  const task = { ...newTask(), request: text };
  state.tasks.set(
    id,
    choreOf(id) === 'steady'
      ? { ...task, next: 'dispute', dispute: { checks: [checkToSteady(id)], detail: text } }
      : task,
  );
  if (choreOf(id) === 'steady') {
    state.steadied.add(checkToSteady(id));
    state.run.steadying.set(checkToSteady(id), false);
  }
  if (id === TIDY) state.landingsSince.tidy = 0;
  if (id === REVIEW) {
    state.reviews++;
    state.landingsSince.review = 0;
  }
}

function land(state: State, event: EventOf<'landed'>): void {
  const { repairs, leftOut = {} } = state.tasks.get(event.task) ?? {};
  state.landedWithout = { task: event.task, leftOut };
  for (const check of repairs?.checks ?? []) state.quirks.delete(check);
  state.tasks.delete(event.task);
  state.audited = event.tip;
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

function suspect(state: State, checks: string[] = []): void {
  state.suspects = [...new Set([...checks, ...state.suspects])].slice(0, KEPT_SUSPECTS);
}
