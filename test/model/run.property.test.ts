import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dice, ENDINGS, habits, plans, World } from './world.ts';

const unlimited = {
  jobs: fc.constantFrom(1, 2, 8),
  attempts: fc.integer({ min: 1, max: 4 }),
  trustClaims: fc.boolean(),
  reviews: fc.nat(2),
  tidyEvery: fc.option(fc.integer({ min: 1, max: 3 }), { nil: undefined, freq: 2 }),
};
const limited = {
  ...unlimited,
  budget: fc.option(fc.nat(40), { nil: undefined, freq: 2 }),
  maxIterations: fc.option(fc.nat(20), { nil: undefined, freq: 2 }),
};
const HONEST = Object.fromEntries(Object.keys(ENDINGS).map((kind) => [kind, ['done']]));

/** For a longer search: SEEDS=2000 npx vitest run test/model --testTimeout 0 */
const SEEDS = Number(process.env.SEEDS ?? 50);

function holds(property: fc.IProperty<unknown[]>, numRuns) {
  for (let seed = 1; seed <= SEEDS; seed++) fc.assert(property, { seed, numRuns, endOnFailure: true });
}

test('whatever happens, the promises hold, and the run stops for the reason that it gives', () => {
  const outcomes = new Set();
  const worlds = fc.record({ features: plans, rules: fc.record(limited), habits, dice, meddling: fc.constant(10) });
  const property = fc.property(worlds, (given) => {
    const world = new World(given);
    const outcome = world.run();
    const { project, state, rules } = world;
    outcomes.add(outcome);

    const settled = ({ id, passes }) => passes && (project.checks.has(id) || rules.trustClaims);
    const isBroken = state.tasks.has('pawl:repair');
    const ready = project.plan.features.filter((feature) => {
      const met = feature.passes || feature.dependsOn.every((id) => settled(project.plan.byId.get(id)));
      return !settled(feature) && met && !state.tasks.get(feature.id)?.blocked;
    });
    expect(state.steps.size).toBe(0);
    expect(outcome === 'done').toBe(project.plan.features.every(settled) && !isBroken);
    expect(outcome !== 'blocked' || isBroken || ready.length === 0).toBe(true);
    expect(outcome !== 'out-of-budget' || state.run.spent >= rules.budget).toBe(true);
    expect(outcome !== 'out-of-iterations' || state.run.coderSessions === rules.maxIterations).toBe(true);
  });
  holds(property, 30);
  expect([...outcomes].sort()).toEqual(['blocked', 'done', 'out-of-budget', 'out-of-iterations', 'same-failure']);
});

test('with no budget and no cap, no sequence of endings starts sessions without bound', () => {
  const worlds = fc.record({ features: plans, rules: fc.record(unlimited), habits, dice });
  const property = fc.property(worlds, (given) => {
    const world = new World(given);
    world.run();
    // Sessions that a limit turned away at once cost nothing, and `run` throws if even those do not end.
    expect(world.state.spent).toBeLessThanOrEqual(40 * (given.features.length + 1) * (given.rules.attempts + 1));
  });
  holds(property, 50);
});

test('killed between any two events, an honest build charges nobody and repeats no finished session', () => {
  const worlds = fc.record({ features: plans, rules: fc.record(unlimited), dice });
  const property = fc.property(worlds, (given) => {
    const rules = { ...given.rules, attempts: 1, reviews: 0, tidyEvery: undefined };
    const world = new World({ ...given, rules, habits: HONEST, meddling: 7 });
    expect(world.run()).toBe('done');
    expect(world.journal.filter((line) => line.includes('turned-back'))).toEqual([]);
    expect(world.finished).toEqual([...new Set(world.finished)]);
  });
  holds(property, 10);
});

test('a limit that clears within a day costs no attempt, no iteration and no money', () => {
  const worlds = fc.record({ features: plans, rules: fc.record(unlimited), dice, hours: fc.nat(24) });
  const property = fc.property(worlds, ({ hours, ...given }) => {
    const rules = { ...given.rules, attempts: 1, maxIterations: given.features.length, tidyEvery: undefined };
    const [free, held] = [0, hours].map((wait) => {
      const world = new World({ ...given, rules, habits: HONEST });
      world.ending = (kind) => (world.now < wait * 3_600_000 && /builder|tester/.test(kind) ? 'limit' : 'done');
      return [world.run(), world.state.spent];
    });
    expect(held).toEqual(['done', free[1]]);
  });
  holds(property, 2);
});

test.each([
  ['limit', 110, 0],
  ['limit-after-work', 8, 8],
])('a %s that never clears ends the run after %i sessions', (ending, sessions, spent) => {
  const features = [{ id: 'a', dependsOn: [], priority: 0, acceptance: ['It works'] }];
  const [numbers] = fc.sample(dice, { seed: 1, numRuns: 1 });
  const world = new World({
    features,
    rules: { jobs: 1, attempts: 1 },
    habits: { ...HONEST, builder: [ending] },
    dice: numbers,
  });
  expect([world.run(), world.sessions, world.state.spent]).toEqual(['same-failure', sessions, spent]);
});
