/** A build ends no sooner than its longest chain of dependencies. Pure. */
import { chainLengths } from '../plan/graph.ts';
import type { Plan } from '../plan/parse.ts';
import type { Situation } from './decide.ts';
import { standingOf, unmetDependencies } from './needs.ts';

/** The longest that a slot is kept free, as a share of a session. */
const PATIENCE = 0.1;
/** Sessions differ in length, so a chain starts to matter before it is as long as each job's share of the plan. */
const SLACK = 1.5;

const known = new WeakMap<Plan, Map<string, number>>();

export function chainsOf(plan: Plan): Map<string, number> {
  if (!known.has(plan)) known.set(plan, chainLengths(plan.features));
  return known.get(plan)!;
}

/**
 * How many features a landing is about to free that should go before `next`. If `next` took their slot, the chain that
 * decides when the build ends would wait for a whole session to save a moment.
 */
export function aboutToOutrank(next: string, { project, state, rules, now }: Situation): number {
  // With one job, no session starts while a landing is under way.
  if (rules.jobs === 1) return 0;
  const { session, landing } = state.run.usual;
  const patience = session * PATIENCE;
  if (!project.plan?.byId.has(next) || state.tasks.has(next) || landing > patience) return 0;
  const isLanding = (id: string): boolean => {
    const { next: need, submittedAt = -Infinity } = state.tasks.get(id) ?? {};
    return need === 'submit' && now - submittedAt < patience && standingOf(project, state, id).check !== undefined;
  };
  const chains = chainsOf(project.plan);
  const least = Math.max((chains.get(next) ?? Infinity) + 1, chains.size / rules.jobs / SLACK);
  return project.plan.features.filter((feature) => {
    if ((chains.get(feature.id) ?? 0) < least || state.tasks.has(feature.id)) return false;
    const unmet = unmetDependencies(project, feature, rules.trustClaims);
    return unmet.length > 0 && unmet.every(isLanding);
  }).length;
}
