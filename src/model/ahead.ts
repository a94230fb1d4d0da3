/**
 * The gate runs behind the next session. Once a candidate's own check has passed, a session may start on top of it.
 * Its work then waits for that candidate, and is charged nothing if what it stood on never lands as it was.
 */
import type { Ahead, Situation } from './agenda.ts';
import type { PawlEvent } from './events.ts';
import type { State } from './state.ts';
import { unmetDependencies } from './task/next.ts';

/** The candidates that this task's work stands on, and that are still on their way. `agenda` is the branch's. */
export function awaitedBy(state: State, id: string, agenda: string[]): string[] {
  return state.tasks.get(id)?.standsOn?.tasks.filter((other) => agenda.includes(other)) ?? [];
}

/**
 * Where a session starts, if not on the branch. With one job that is always the latest work, so that nothing conflicts.
 * With several, only work that needs a candidate takes the risk of waiting for it.
 */
export function aheadFor({ project, state, rules, ahead }: Omit<Situation, 'now'>, id: string): Ahead | undefined {
  const feature = project.plan?.byId.get(id);
  if (!ahead || !feature || feature.passes) return undefined;
  const isNeeded =
    unmetDependencies(project, feature, rules.trustClaims).length > 0 || awaitedBy(state, id, ahead.tasks).length > 0;
  return isNeeded || rules.jobs === 1 ? ahead : undefined;
}

export function applyToStandsOn({ tasks }: State, event: PawlEvent): void {
  if (event.type === 'session-started') {
    const { task: id, role, standsOn } = event.session;
    const task = tasks.get(id);
    const hasMoved = role === 'tester' && task?.standsOn?.hasMoved;
    if (task && (standsOn || role !== 'tester')) task.standsOn = standsOn && { tasks: [...standsOn], hasMoved };
  } else if (event.type === 'step-started' && event.kind === 'gate') {
    // It waits no longer, so that no two tasks can wait for each other.
    for (const id of event.tasks) tasks.get(id)?.standsOn?.tasks.splice(0);
  } else if (event.type === 'submitted' || event.type === 'landed') {
    for (const task of tasks.values()) {
      const footing = task.standsOn;
      if (!footing?.tasks.includes(event.task)) continue;
      if (event.type === 'submitted') footing.hasMoved = true;
      else footing.tasks = footing.tasks.filter((id) => id !== event.task);
      if (footing.tasks.length === 0 && !footing.hasMoved) task.standsOn = undefined;
    }
  }
}
