/** Tasks that are no feature. No plan may use their prefix. */
import type { Role } from '../protocol/job.ts';

export const PLAN = 'pawl:plan';
export const SETUP = 'pawl:setup';
export const REPAIR = 'pawl:repair';
export const REVIEW = 'pawl:review';
export const TIDY = 'pawl:tidy';
const ADD = 'pawl:add:';
const STEADY = 'pawl:steady:';

export type Chore = 'plan' | 'setup' | 'add' | 'repair' | 'review' | 'tidy' | 'steady';

export const CHORES: Record<Chore, { role: Role; title: string; commitType: string; optional: boolean }> = {
  plan: { role: 'initializer', title: 'Plan the project', commitType: 'chore', optional: false },
  setup: { role: 'initializer', title: 'Set the project up', commitType: 'chore', optional: false },
  add: { role: 'initializer', title: 'Add features to the plan', commitType: 'chore', optional: false },
  repair: { role: 'coder', title: "Repair the project's own check", commitType: 'fix', optional: false },
  review: { role: 'reviewer', title: 'Review the work', commitType: 'chore', optional: true },
  tidy: { role: 'tidier', title: 'Tidy the code', commitType: 'refactor', optional: true },
  steady: { role: 'tester', title: 'Steady a flaky check', commitType: 'test', optional: true },
};

export function choreOf(task: string): Chore | undefined {
  return task.startsWith('pawl:') ? (task.split(':')[1] as Chore) : undefined;
}

/** Whether a build can be done without it. */
export function isOptional(task: string): boolean {
  const chore = choreOf(task);
  return chore !== undefined && CHORES[chore].optional;
}

export function isPlanning(task: string): boolean {
  const chore = choreOf(task);
  return chore === 'plan' || chore === 'add' || chore === 'review';
}

export function addTask(number: number): string {
  return `${ADD}${number}`;
}

export function steadyTask(check: string): string {
  return `${STEADY}${check}`;
}

export function checkToSteady(task: string): string {
  return task.slice(STEADY.length);
}

/** What the person types and reads for a task. An initializer's question has the id `plan`. */
export function nameOf(task: string): string {
  const chore = choreOf(task);
  return chore === 'add' ? 'plan' : (chore ?? task);
}

/** A feature that has left the plan goes by its id. */
export function titleOf(task: string, feature?: { title: string }): string {
  const chore = choreOf(task);
  return chore ? CHORES[chore].title : (feature?.title ?? task);
}
