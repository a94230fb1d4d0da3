import type { Feature } from '../plan/feature.ts';
import { chainLengths } from '../plan/graph.ts';
import type { Plan } from '../plan/parse.ts';
import type { Project } from '../project/project.ts';
import type { Settings } from '../settings/schema.ts';
import { choreOf, isOptional, isPlanning, PLAN, REPAIR, SETUP } from './chores.ts';
import type { State } from './state.ts';
import { isSettled, unmetDependencies } from './task/next.ts';

export type Rules = Pick<
  Settings,
  'jobs' | 'attempts' | 'budget' | 'maxIterations' | 'reviews' | 'tidyEvery' | 'trustClaims' | 'fallback'
> & {
  /** For `pawl init` and `pawl add`: run the initializer, and build nothing. */
  planOnly: boolean;
};

/** What the branch will be if the gate stays green, and the candidates that make the difference. */
export interface Ahead {
  project: Project;
  tasks: string[];
}

export interface Situation {
  project: Project;
  state: State;
  rules: Rules;
  ahead?: Ahead;
  now: number;
}

const orders = new WeakMap<Plan, { parallel: boolean; features: Feature[] }>();

/** The tasks that could move now, the most urgent first. */
export function agendaOf(project: Project, state: State, rules: Rules): string[] {
  const isOpen = (id: string): boolean => !state.tasks.get(id)?.blocked && !state.tasks.get(id)?.skipped;
  if (!project.plan) return [PLAN].filter((id) => state.tasks.has(id) && isOpen(id));
  if (state.tasks.has(SETUP)) return [SETUP].filter(isOpen);
  // While the project's own check fails, nothing else could land.
  if (state.tasks.has(REPAIR)) return [REPAIR].filter(isOpen);

  const chores = openChores(state).filter(isOpen);
  // Each addition is planned with the ones before it in view.
  const planners = chores.filter((id) => choreOf(id) === 'add').slice(0, 1);
  if (rules.planOnly) return planners;

  const ready = orderOf(project.plan, rules.jobs > 1).filter((feature) => {
    if (isSettled(project, feature, rules.trustClaims) || !isOpen(feature.id)) return false;
    return unmetDependencies(project, feature, rules.trustClaims).length === 0;
  });
  const urgency = (feature: Feature): number => {
    const task = state.tasks.get(feature.id);
    return task?.reopened ? 0 : task?.work ? 1 : feature.passes ? 2 : 3;
  };
  const [broken = [], ...rest] = [0, 1, 2, 3].map((level) =>
    ready.filter((feature) => urgency(feature) === level).map(({ id }) => id),
  );
  return [...broken, ...planners, ...chores.filter((id) => choreOf(id) !== 'add'), ...rest.flat()];
}

/** For a project that has its plan. */
export function openChores({ tasks }: State): string[] {
  return [...tasks].flatMap(([id, { skipped }]) => (choreOf(id) && id !== PLAN && !skipped ? id : []));
}

/** Nothing is left to build. What the person skipped, and a chore that only polishes, do not count. */
export function isBuilt({ project, state, rules }: Omit<Situation, 'now'>): boolean {
  if (!project.plan) return false;
  const owed = openChores(state).filter((id) => !isOptional(id));
  if (rules.planOnly) return !owed.some((id) => isPlanning(id) || id === SETUP);
  const isLeft = (feature: Feature): boolean =>
    !isSettled(project, feature, rules.trustClaims) && !state.tasks.get(feature.id)?.skipped;
  return owed.length === 0 && !project.plan.features.some(isLeft);
}

/** With several jobs, the build ends no sooner than its longest chain, so that chain goes first. */
function orderOf(plan: Plan, parallel: boolean): Feature[] {
  if (orders.get(plan)?.parallel !== parallel) {
    const chains = parallel ? chainLengths(plan.features) : new Map<string, number>();
    const chainOf = (feature: Feature): number => chains.get(feature.id) ?? 0;
    orders.set(plan, {
      parallel,
      features: plan.features.toSorted((a, b) => chainOf(b) - chainOf(a) || a.priority - b.priority),
    });
  }
  return orders.get(plan)!.features;
}
