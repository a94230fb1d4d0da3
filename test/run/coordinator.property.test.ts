import fc from 'fast-check';
import { expect, test } from 'vitest';
import { criteriaHash } from '../../src/plan/criteria.ts';
import { blame, splitBatch } from '../../src/gate/blame.ts';
import { suiteOf } from '../../src/gate/suite.ts';
import { apply } from '../../src/journal/fold.ts';
import { newState } from '../../src/journal/state.ts';
import { readProofs } from '../../src/project/proofs.ts';
import { decide } from '../../src/run/decide.ts';
import { lacksProof, needOf, proofFor, standingOf } from '../../src/run/needs.ts';

const MOST_TURNS = 20_000;

/**
 * The coordinator's pure parts in a world that does anything at all: sessions end in every way, checks fail at will,
 * the person commits, and the process dies between any two events. Assertions sit where a promise could be broken.
 */
class World {
  journal = [];
  state = newState();
  now = 0;
  commits = 0;
  /** Checks that were seen to fail, and the commits on which every passing feature's check passed. */
  seenToFail = new Set();
  tested = new Set();
  landings = new Map();
  /** The person, and bad luck, give up in the end. */
  mischief = 40;

  constructor(features, rules, dice) {
    Object.assign(this, { rules, dice });
    const checks = new Map(features.filter(({ hasCheck }) => hasCheck).map(({ id }) => [id, `checks/${id}.sh`]));
    this.project = this.commit({ features, checks, proofs: readProofs([]) });
    this.record({ type: 'run-started', limits: rules });
  }

  commit({ features, checks, proofs }) {
    const checkFiles = new Map([...checks.values()].map((file) => [file, { mode: '100644', id: file }]));
    const plan = { features, byId: new Map(features.map((feature) => [feature.id, feature])) };
    return { commit: `c${this.commits++}`, plan, checks, checkFiles, proofs, checksFolder: 'checks', notes: '' };
  }

  changed(passes, drafts = []) {
    const { plan, checks, proofs } = this.project;
    return this.commit({
      features: plan.features.map((feature) => ({ ...feature, passes: passes.get(feature.id) ?? feature.passes })),
      checks: new Map([...checks, ...drafts]),
      proofs: { ...proofs, sessionBlobs: new Set([...proofs.sessionBlobs, ...drafts.map(([, file]) => file)]) },
    });
  }

  pick(options) {
    return options[this.dice.next().value % options.length];
  }

  unlucky(odds) {
    return this.mischief > 0 && this.dice.next().value % odds === 0 && this.mischief-- > 0;
  }

  record(body) {
    this.journal.push(JSON.stringify({ ...body, at: this.now }));
    apply(this.state, JSON.parse(this.journal.at(-1)));
  }

  run() {
    for (let turn = 0; turn < MOST_TURNS; turn++) {
      const action = decide(this);
      if (action.kind === 'finish') return action.outcome;
      if (action.kind === 'record') this.record(action.event);
      else if (action.kind === 'start') this.start(action, `s${turn}`);
      else this.pass();
      if (this.unlucky(40)) this.crash();
      if (this.unlucky(60)) this.project = this.changed(new Map());
    }
    throw new Error('It never stopped.');
  }

  crash() {
    const before = this.state;
    this.state = newState();
    for (const line of this.journal) apply(this.state, JSON.parse(line));
    expect(this.state).toEqual(before);
    this.record({ type: 'run-started', limits: this.rules });
    for (const step of this.state.steps.keys()) this.record({ type: 'step-ended', step });
  }

  start({ step: kind, tasks }, step) {
    const { state, project, rules } = this;
    const running = [...state.steps.values()];
    expect(running.flatMap((other) => other.tasks).filter((id) => tasks.includes(id))).toEqual([]);
    if (kind !== 'audit') expect(this.tested).toContain(project.commit);
    if (kind === 'coder' || kind === 'tester') {
      const feature = project.plan.byId.get(tasks[0]);
      expect(running.filter((other) => ['coder', 'tester'].includes(other.kind)).length).toBeLessThan(rules.jobs);
      expect(state.run.spent).toBeLessThan(rules.budget ?? Infinity);
      expect(this.now).toBeGreaterThanOrEqual(state.run.waits.model?.until ?? 0);
      expect(feature.passes && project.checks.has(feature.id)).toBe(false);
      expect(state.tasks.get(feature.id)?.blocked).toBeUndefined();
    }
    if (kind === 'coder') {
      expect(state.tasks.get(tasks[0])?.attempts ?? 0).toBeLessThan(rules.attempts);
      for (const id of project.plan.byId.get(tasks[0]).dependsOn) expect(project.plan.byId.get(id).passes).toBe(true);
    }
    this.record({ type: 'step-started', step, kind, tasks });
    if (kind === 'coder' || kind === 'tester') {
      this.record({ type: 'session-started', step, session: { task: tasks[0], role: kind, resumed: true } });
      this.record({ type: 'agent-started', step });
      expect(state.run.coderSessions).toBeLessThanOrEqual(rules.maxIterations ?? Infinity);
    }
  }

  /** Time passes, and one running step ends. */
  pass() {
    this.now += 1000;
    if (this.state.steps.size === 0) return;
    const [step, { kind, tasks }] = this.pick([...this.state.steps]);
    const standings = tasks.map((id) => standingOf(this.project, this.state, id));
    if (kind === 'coder' || kind === 'tester') this.record({ type: 'spent', step, usd: 1 });
    for (const event of this[kind](standings, step)) this.record({ step, task: tasks[0], ...event });
    this.record({ type: 'step-ended', step });
  }

  coder() {
    const work = { base: this.project.commit, commit: this.pick([this.project.commit, `w${this.now}`]), notes: '' };
    const back = (reason, more = {}) => ({
      type: 'turned-back',
      setback: { reason, summary: reason, detail: `at ${'x'.repeat(this.now % 7)}`, ...more },
    });
    if (this.unlucky(6))
      return [
        { type: 'paused', work },
        { type: 'waiting', kind: 'model', until: this.now + 3000 },
      ];
    return [
      this.pick([
        ...Array(6).fill({ type: 'submitted', work }),
        { type: 'submitted', work: { ...work, dispute: 'Out of date.' } },
        back('crash'),
        { ...back('unfinished', { progressed: true }), work },
        this.pick([{ type: 'asked', text: 'Which?', work }, back('time-out')]),
      ]),
    ];
  }

  tester([{ id, task, feature, draft }]) {
    const miss = { type: 'turned-back', setback: { reason: 'no-usable-check', summary: id, detail: id } };
    const work = task.work ?? { base: this.project.commit, commit: this.project.commit, notes: '', unearned: true };
    if (this.pick([true, false, false, false])) return [miss];
    if (task.next === 'dispute') {
      const repairs = { files: [], checks: task.dispute.checks, proven: false };
      return [
        this.pick([
          { type: 'checks-repaired', work, repairs },
          { type: 'turned-back', setback: { reason: 'dispute-lost', summary: '', detail: id } },
        ]),
      ];
    }
    expect(draft).toBeUndefined();
    this.seenToFail.delete(id);
    return [
      { type: 'check-written', work, draft: { check: `checks/${id}.sh`, files: [], criteria: criteriaHash(feature) } },
    ];
  }

  proof([standing]) {
    const draft = standing.draft && lacksProof(standing) ? standing.draft : undefined;
    const checks = draft ? [draft.check] : standing.repairs.checks;
    if (this.pick([true, false, false, false]))
      return [
        { type: 'turned-back', setback: { reason: 'no-usable-check', summary: '', detail: standing.id, checks } },
      ];
    if (draft) this.seenToFail.add(standing.id);
    return [{ type: 'proved', proof: draft && proofFor(standing) }];
  }

  gate(members, step) {
    // The person's commit, or another batch's, moved the branch under it.
    if (this.state.proven !== this.project.commit || members.some((member) => needOf(member) !== 'gate')) return [];
    const drafts = members.flatMap(({ id, draft }) => (draft ? [[id, draft.check]] : []));
    const tip = this.changed(new Map(members.map(({ id }) => [id, true])), drafts);
    const suite = suiteOf(tip, this.state, members).map(({ file }) => file);
    for (const { id, passes } of tip.plan.features)
      if (passes && tip.checks.has(id)) expect(suite).toContain(tip.checks.get(id));

    if (this.pick([true, false, false])) {
      const red = {
        failures: [
          {
            file: this.pick(suite),
            status: this.pick(['failed', 'failed', 'invalid']),
            output: `${this.now}`,
            evidence: [],
          },
        ],
      };
      return [
        members.length > 1
          ? { type: 'split', groups: splitBatch(members, red), task: undefined }
          : blame(step, members[0], this.project, red),
      ];
    }
    for (const { id, draft, repairs, check } of members) {
      expect(check).toBeDefined();
      expect(!draft || this.seenToFail.has(id)).toBe(true);
      expect(repairs?.proven).not.toBe(false);
      expect(this.landings.has(id)).toBe(false);
      this.landings.set(id, tip.commit);
    }
    this.project = tip;
    this.tested.add(tip.commit);
    return members.map(({ id }) => ({ type: 'landed', task: id, tip: tip.commit, judged: [] }));
  }

  audit() {
    const { project, state } = this;
    const broken = project.plan.features.filter(({ id, passes }) => {
      return passes && (project.checks.has(id) ? this.unlucky(8) : needOf(standingOf(project, state, id)) === 'audit');
    });
    if (broken.length > 0) this.project = this.changed(new Map(broken.map(({ id }) => [id, false])));
    for (const { id } of broken) this.landings.delete(id);
    this.tested.add(this.project.commit);
    const reopened = broken.map(({ id }) => ({
      type: 'reopened',
      task: id,
      setback: { reason: 'check', summary: '', detail: '' },
    }));
    return [...reopened, { type: 'audited', commit: this.project.commit }];
  }
}

const plans = fc
  .array(
    fc.record({
      priority: fc.nat(3),
      links: fc.array(fc.nat(), { maxLength: 2 }),
      hasCheck: fc.boolean(),
      done: fc.nat(4),
    }),
    { minLength: 1, maxLength: 10 },
  )
  .map((entries) =>
    entries.map(({ links, done, ...rest }, index) => {
      const dependsOn = index === 0 ? [] : [...new Set(links.map((link) => `f${link % index}`))];
      return { ...rest, id: `f${index}`, title: '', description: '', acceptance: [], dependsOn, passes: done === 0 };
    }),
  );

const rules = fc.record({
  jobs: fc.constantFrom(1, 2, 8),
  attempts: fc.integer({ min: 1, max: 4 }),
  budget: fc.option(fc.nat(40), { nil: undefined, freq: 2 }),
  maxIterations: fc.option(fc.nat(20), { nil: undefined, freq: 2 }),
  trustClaims: fc.boolean(),
});

test('whatever happens, the promises hold, and the run stops for the reason that it gives', () => {
  const outcomes = new Set();
  const property = fc.property(
    plans,
    rules,
    fc.infiniteStream(fc.noBias(fc.nat(1_000_000))),
    (features, given, dice) => {
      const world = new World(features, given, dice);
      const outcome = world.run();
      const { project, state } = world;
      outcomes.add(outcome);

      const settled = ({ id, passes }) => passes && (project.checks.has(id) || given.trustClaims);
      const ready = project.plan.features.filter((feature) => {
        const met = feature.passes || feature.dependsOn.every((id) => settled(project.plan.byId.get(id)));
        return !settled(feature) && met && !state.tasks.get(feature.id)?.blocked;
      });
      expect(state.steps.size).toBe(0);
      expect(outcome === 'done').toBe(project.plan.features.every(settled));
      expect(ready.length === 0).toBe(outcome === 'done' || outcome === 'blocked');
      expect(outcome !== 'out-of-budget' || state.run.spent >= given.budget).toBe(true);
      expect(outcome !== 'out-of-iterations' || state.run.coderSessions === given.maxIterations).toBe(true);
    },
  );
  fc.assert(property, { seed: 20_270_102, numRuns: 600 });
  expect([...outcomes]).toEqual(expect.arrayContaining(['done', 'blocked', 'out-of-budget', 'out-of-iterations']));
});
