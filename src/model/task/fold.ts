/** A task's way from its first session to the branch, event by event. */
import { addTask, checkToSteady, choreOf, PLAN, REPAIR, REVIEW, SETUP, TIDY } from '../chores.ts';
import type { EventOf, PawlEvent } from '../events.ts';
import { isClosedChore, newRun, taskOf, waitKindOf, type Run, type State, type Step } from '../state.ts';
import type { Setback } from './parts.ts';
import { applyToSecondLook } from './second-look.ts';
import { forgetWork, newTask, refund, turnBack, type Task } from './task.ts';

const KEPT_SUSPECTS = 20;

export function applyToTask(state: State, event: PawlEvent): void {
  const step = 'step' in event ? state.steps.get(event.step) : undefined;
  if (step && 'task' in event) conclude(state, step, event);
  if ('task' in event && isClosedChore(state, event.task) && !['requested', 'landed'].includes(event.type)) return;
  if ('work' in event && event.work) taskOf(state, event.task).work = event.work;
  advance(state, event, step);
  const task = state.tasks.get(
    'task' in event ? event.task : event.type === 'session-started' ? event.session.task : '',
  );
  if (task) applyToSecondLook(task, event);
}

function advance(state: State, event: PawlEvent, step?: Step): void {
  switch (event.type) {
    case 'requested':
      return request(state, event.task, event);
    case 'briefed':
      state.briefs.push(event.text);
      return void state.tasks.set(addTask(++state.additions), { ...newTask(), request: event.text, isBrief: true });
    case 'submitted':
      return void Object.assign(taskOf(state, event.task), {
        next: 'submit',
        ruled: [],
      } satisfies Partial<Task>);
    case 'check-written':
      return void Object.assign(taskOf(state, event.task), {
        next: 'submit',
        draft: event.draft,
        trial: undefined,
        rejected: undefined,
        testerSetback: undefined,
      } satisfies Partial<Task>);
    case 'proved':
      return void Object.assign(taskOf(state, event.task), {
        trial: event.trial,
        revision: undefined,
      } satisfies Partial<Task>);
    case 'proof-outdated':
      return void Object.assign(taskOf(state, event.task), {
        trial: undefined,
        comparison: undefined,
      } satisfies Partial<Task>);
    case 'unopposed': {
      const task = taskOf(state, event.task);
      return void Object.assign(task, {
        unopposed: task.work?.commit,
        testerSetback: undefined,
      } satisfies Partial<Task>);
    }
    case 'tests-compared':
      taskOf(state, event.task).comparison = event.comparison;
      return;
    case 'tests-accepted':
      taskOf(state, event.task).accepted = { digest: event.digest, text: event.text };
      return;
    case 'looked-again': {
      const task = taskOf(state, event.task);
      task.testerSetback = undefined;
      if (!event.repairs) return;
      task.revision = { duty: 'second-look', before: task.repairs, checks: { ...task.secondLook.owed } };
      task.repairs = event.repairs;
      return;
    }
    case 'dispute-won':
      return refund(taskOf(state, event.task), event.checks);
    case 'disputed':
      return void Object.assign(taskOf(state, event.task), {
        next: 'dispute',
        dispute: { checks: event.checks, detail: event.detail },
      } satisfies Partial<Task>);
    case 'checks-repaired': {
      const task = taskOf(state, event.task);
      const ruled = [...task.ruled, ...(task.dispute?.checks ?? [])];
      return void Object.assign(task, {
        next: 'submit',
        revision: { duty: 'ruling', before: task.repairs, checks: {} },
        repairs: event.repairs,
        repaired: [...new Set([...task.repaired, ...event.repairs.checks])],
        ruled,
        testerSetback: undefined,
      } satisfies Partial<Task>);
    }
    case 'turned-back':
      suspect(state, event.setback.reason === 'regression' ? event.setback.checks : []);
      return turnBack(taskOf(state, event.task), event.setback);
    case 'asked': {
      const task = taskOf(state, event.task);
      task.blocked = { question: true, text: event.text };
      if (!step?.session) task.next = 'build';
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
      if (event.failed) state.unreviewed.unshift(...(state.tasks.get(event.task)?.features ?? []));
      return void state.tasks.delete(event.task);
    case 'reworded':
      return reword(state, event);
    case 'lost':
      return forgetWork(taskOf(state, event.task));
    case 'reopened': {
      const { setback } = event;
      noteRelapse(state, event.task, setback);
      if (setback.reason === 'review') state.fromReview.add(event.task);
      // A claim that was refuted keeps the check that refuted it.
      const { draft, wording, answers = [], skipped } = state.tasks.get(event.task) ?? {};
      const finding = setback.reason === 'review' ? setback.detail : undefined;
      return void state.tasks.set(event.task, {
        ...newTask(),
        draft,
        wording,
        answers,
        skipped,
        setback,
        finding,
        reopened: true,
      });
    }
    case 'audited':
      if (!event.broken) state.tasks.delete(REPAIR);
      else if (state.brokenAt !== event.commit || !state.tasks.has(REPAIR)) {
        noteRelapse(state, REPAIR, event.broken);
        state.tasks.set(REPAIR, { ...newTask(), setback: event.broken });
      }
      state.brokenAt = event.broken && event.commit;
      state.audited = event.commit;
      if (event.thorough) state.thoroughlyAudited = event.commit;
      delete state.run.waits.checks;
      return;
    default:
  }
}

/** A step has come to an outcome for a task. Unless it was only cut short, whatever it waited for is back. */
function conclude(state: State, step: Step, event: Extract<PawlEvent, { task: string }>): void {
  const { run } = state;
  step.concluded = true;
  const task = state.tasks.get(event.task);
  if (task) task.begun = event.type === 'paused' ? (event.begun ?? task.begun) : undefined;
  if (event.type === 'paused') return notePause(run, step, event);

  const kind = step.session ? waitKindOf(step.session) : 'checks';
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
function noteRelapse({ audited, run }: State, task: string, { thorough }: Setback): void {
  if (audited === undefined || thorough) run.relapses.set(task, (run.relapses.get(task) ?? 0) + 1);
}

/** The work stays, and goes back to a coder who is charged nothing for what the old criteria cost. */
function reword(state: State, { task: id, wording }: EventOf<'reworded'>): void {
  if (!wording) return void state.tasks.delete(id);
  const { work, answers, skipped, blocked, reopened } = taskOf(state, id);
  const setback: Setback = {
    reason: 'reworded',
    summary: 'Its criteria were reworded after this work began.',
    detail: '',
  };
  const question = blocked?.question ? blocked : undefined;
  state.tasks.set(id, { ...newTask(), wording, work, answers, skipped, reopened, setback, blocked: question });
}

export function request(
  state: State,
  id: string,
  asked: Pick<EventOf<'requested'>, 'text' | 'features' | 'periodic' | 'lacks'>,
): void {
  const { text, features, periodic, lacks } = asked;
  const task = { ...newTask(), request: text, features, lacks };
  for (const path of lacks ?? []) state.askedFor.add(path);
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
  if (id === PLAN) state.briefs = [text];
  if (id === TIDY) state.landingsSince.tidy = 0;
  if (id === REVIEW) {
    state.reviews += Number(!periodic);
    state.unreviewed = [];
    state.landingsSince.review = 0;
  }
}

function land(state: State, event: EventOf<'landed'>): void {
  const { repairs, work, draft, unopposed, repaired = [], leftOut = {} } = state.tasks.get(event.task) ?? {};
  state.landedWithout = { task: event.task, leftOut };
  // A repair of a helper leaves the check's own version as it was.
  for (const check of repaired) if (!repairs?.files.some(({ path }) => path === check)) state.quirks.delete(check);
  state.tasks.delete(event.task);
  // What is marked done has yet to be seen to pass, now that the app starts.
  if (event.task !== SETUP) state.audited = event.tip;
  state.run.streak = newRun().streak;
  state.splits = state.splits
    .map((group) => group.filter((id) => id !== event.task))
    .filter((group) => group.length > 0);
  if (event.task === REVIEW) for (const id of event.added ?? []) state.fromReview.add(id);
  if (choreOf(event.task)) return;
  state.run.landed.push(event.task);
  // An entry of the kind `chore` has no proof to review, and what 0.1.0 landed was reviewed under its rules.
  const needsReview = (!work?.unearned || draft !== undefined) && !unopposed && state.run.started?.format !== 1;
  if (needsReview) state.unreviewed = [...state.unreviewed.filter((id) => id !== event.task), event.task];
  // What a review gave rise to starts no further rounds, or they could follow each other for ever.
  if (!state.fromReview.delete(event.task) && needsReview) {
    state.landingsSince.review++;
    state.reviews = 0;
  }
  state.landingsSince.tidy++;
  if (event.judged.length > 0) state.judged.set(event.task, event.judged);
  else state.judged.delete(event.task);
}

function suspect(state: State, checks: string[] = []): void {
  state.suspects = [...new Set([...checks, ...state.suspects])].slice(0, KEPT_SUSPECTS);
}
