/**
 * The coordinator's pure parts in a world that does anything at all: sessions end in every way, checks fail at will,
 * the person commits, and the process dies between any two events. Assertions sit where a promise could be broken.
 */
import fc from 'fast-check';
import { expect } from 'vitest';
import { nextWait } from '../../src/model/bounds.ts';
import { choreOf } from '../../src/model/chores.ts';
import { decide } from '../../src/model/decide.ts';
import { apply } from '../../src/model/fold.ts';
import { newState } from '../../src/model/state.ts';
import { quirksIn, suiteOf } from '../../src/model/suite.ts';
import { afterControl, blame, controlFor, splitBatch } from '../../src/model/task/blame.ts';
import { lacksProof, needOf, proofFor } from '../../src/model/task/next.ts';
import { resolveTask } from '../../src/model/task/resolve.ts';
import { criteriaHash } from '../../src/plan/criteria.ts';
import { readProofs } from '../../src/project/proofs.ts';

const PROJECT_CHECK = 'checks/_project.sh';

/** Every way in which each kind of step can end. The first is the honest one. */
export const ENDINGS = {
  builder: [
    'done',
    'no-change',
    'needless',
    'dispute',
    'crash',
    'time-out',
    'unfinished',
    'conflict',
    'question',
    'limit',
    'limit-after-work',
    'interrupted',
  ],
  tester: ['done', 'nothing', 'upheld', 'limit', 'limit-after-work'],
  proof: ['done', 'vacuous'],
  gate: ['done', 'flaky', 'own-check', 'other-check', 'invalid', 'app', 'conflict'],
  control: ['done', 'failed', 'flaky'],
  audit: ['done', 'reopens', 'broken', 'flaky'],
};

export const plans = fc
  .array(
    fc.record({
      priority: fc.nat(3),
      links: fc.array(fc.nat(), { maxLength: 2 }),
      hasCheck: fc.boolean(),
      done: fc.nat(4),
    }),
    { minLength: 1, maxLength: 8 },
  )
  .map((entries) =>
    entries.map(({ links, done, ...rest }, index) => {
      const dependsOn = index === 0 ? [] : [...new Set(links.map((link) => `f${link % index}`))];
      return { ...rest, id: `f${index}`, title: '', description: '', acceptance: [], dependsOn, passes: done === 0 };
    }),
  );

/** Each kind of step goes round a few endings for ever, which is what makes a loop. Chance would always break one. */
export const habits = fc.record(
  Object.fromEntries(
    Object.entries(ENDINGS).map(([kind, endings]) => {
      const round = fc.array(fc.constantFrom(...endings), { minLength: 1, maxLength: 2 });
      const honest = /builder|tester|proof/.test(kind) ? [fc.constant(['done']), fc.constant(['done'])] : [];
      return [
        kind,
        fc.noBias(
          fc.oneof(
            round,
            round.map((some) => ['done', ...some]),
            ...honest,
          ),
        ),
      ];
    }),
  ),
);

export const dice = fc.noShrink(fc.infiniteStream(fc.noBias(fc.nat(1_000_000))));

export class World {
  journal = [];
  state = newState();
  now = 0;
  commits = 0;
  sessions = 0;
  turns = {};
  /** Checks that were seen to fail, and the commits on which every passing feature's check passed. */
  seenToFail = new Set();
  tested = new Set();

  /** `meddling` is how often the person commits or kills the run, which unlike the endings is finite. */
  constructor({ features, rules, habits, dice, meddling = 0, mostSessions = 5000 }) {
    Object.assign(this, { rules, habits, dice, meddling, mostSessions });
    const checks = new Map(features.filter(({ hasCheck }) => hasCheck).map(({ id }) => [id, `checks/${id}.sh`]));
    const blobs = new Map([...checks.values(), PROJECT_CHECK].map((file) => [file, file]));
    this.project = this.commit({ features, checks, blobs, proofs: readProofs([]) });
    this.record({ type: 'run-started', limits: rules });
  }

  commit({ features, checks, blobs, proofs }) {
    const checkFiles = new Map(Array.from(blobs, ([file, id]) => [file, { mode: '100644', id }]));
    const plan = { features, byId: new Map(features.map((feature) => [feature.id, feature])) };
    return { commit: `c${this.commits++}`, plan, checks, checkFiles, blobs, proofs, checksFolder: 'checks', brief: '' };
  }

  changed(passes, members = []) {
    const { plan, checks, blobs, proofs } = this.project;
    const written = members.flatMap(({ checkFiles }) => checkFiles.map(({ path, blob }) => [path, blob.id]));
    return this.commit({
      features: plan.features.map((feature) => ({ ...feature, passes: passes.get(feature.id) ?? feature.passes })),
      checks: new Map([...checks, ...members.flatMap(({ id, draft }) => (draft ? [[id, draft.check]] : []))]),
      blobs: new Map([...blobs, ...written]),
      proofs: { ...proofs, sessionBlobs: new Set([...proofs.sessionBlobs, ...written.map(([, id]) => id)]) },
    });
  }

  pick(options) {
    return options[this.dice.next().value % options.length];
  }

  ending(kind) {
    this.turns[kind] = (this.turns[kind] ?? -1) + 1;
    return this.habits[kind][this.turns[kind] % this.habits[kind].length];
  }

  meddles(odds) {
    return this.meddling > 0 && this.dice.next().value % odds === 0 && this.meddling-- > 0;
  }

  record(body) {
    this.journal.push(JSON.stringify({ ...body, at: this.now }));
    apply(this.state, JSON.parse(this.journal.at(-1)));
  }

  run() {
    for (let turn = 0; turn < 50 * this.mostSessions && this.sessions <= this.mostSessions; turn++) {
      const action = decide(this);
      if (action.kind === 'finish') return action.outcome;
      if (action.kind === 'record') this.record(action.event);
      else if (action.kind === 'start') this.start(action, `s${turn}`);
      else this.pass();
      if (this.meddles(40)) this.kill();
      if (this.meddles(60)) this.project = this.changed(new Map());
    }
    throw new Error(`It never stopped: ${this.sessions} sessions.`);
  }

  /** The next run knows only the journal. It must go on with each task's work, check and charges as they were. */
  kill() {
    const kept = () => structuredClone([...this.state.tasks].filter(([id]) => !choreOf(id)));
    const before = kept();
    this.state = newState();
    for (const line of this.journal) apply(this.state, JSON.parse(line));
    this.now++;
    this.record({ type: 'run-started', limits: this.rules });
    for (const [step, { session }] of this.state.steps) {
      if (session) this.record({ type: 'paused', step, task: session.task, reason: 'Interrupted.' });
      this.record({ type: 'step-ended', step });
    }
    expect([kept(), this.state.run.coderSessions]).toEqual([before, 0]);
  }

  start({ step: kind, tasks }, step) {
    const { state, project, rules } = this;
    const running = [...state.steps.values()];
    const isSession = !['audit', 'gate', 'proof'].includes(kind);
    const [task, feature] = [state.tasks.get(tasks[0]), project.plan.byId.get(tasks[0])];
    const promises = {
      'a task has one step at a time': !running.some((other) => other.tasks.some((id) => tasks.includes(id))),
      'nothing builds on an untested commit': kind === 'audit' || this.tested.has(project.commit),
      ...(isSession && {
        'there are no more sessions than jobs': running.filter((other) => other.session).length < rules.jobs,
        'the budget holds': state.run.spent < (rules.budget ?? Infinity),
        'a limit is waited out': this.now >= (state.run.waits.model?.until ?? 0),
        'what passes gets no session': !(feature?.passes && project.checks.has(feature.id)),
        'what is blocked gets no session': !task?.blocked,
      }),
      ...(kind === 'coder' && {
        'attempts are limited': (task?.attempts ?? 0) < rules.attempts,
        'iterations are limited': state.run.coderSessions < (rules.maxIterations ?? Infinity),
        'dependencies come first': (feature?.dependsOn ?? []).every((id) => project.plan.byId.get(id).passes),
      }),
    };
    const broken = Object.keys(promises).find((promise) => !promises[promise]);
    if (broken) throw new Error(`Broken: ${broken}.`);

    this.record({ type: 'step-started', step, kind, tasks });
    if (!isSession) return;
    this.sessions++;
    this.record({ type: 'session-started', step, session: { task: tasks[0], role: kind, resumed: true } });
    this.record({ type: 'agent-started', step });
  }

  /** One running step ends. With none, the wait does. */
  pass() {
    this.now += 1000;
    if (this.state.steps.size === 0)
      return void (this.now = Math.max(this.now, this.state.run.waits.model?.until ?? 0));
    const [step, { kind, tasks }] = this.pick([...this.state.steps]);
    const standings = tasks.map((id) => resolveTask(this.project, this.state, id));
    const events = this[kind in ENDINGS ? kind : 'builder'](standings, step);
    for (const event of events) this.record(event.type === 'waiting' ? event : { step, ...event });
    this.record({ type: 'step-ended', step });
  }

  paused(task, ending, work) {
    const wait = ending !== 'interrupted' && nextWait(this.state.run, { kind: 'model', reason: ending }, this.now);
    const paid = ending === 'limit-after-work';
    return [
      ...(paid ? [{ type: 'spent', usd: 1 }] : []),
      { type: 'paused', task, reason: ending, work: paid ? work : undefined },
      ...(wait ? [wait] : []),
    ];
  }

  /** Each failure has words of its own, so that a streak of equal ones does not end a loop early. */
  turnedBack(task, reason, more = {}) {
    const detail = Array.from(String(this.now), (digit) => 'abcdefghij'[digit]).join('');
    return { type: 'turned-back', task, setback: { reason, summary: reason, detail, ...more } };
  }

  builder([
    {
      id: task,
      task: { work: earlier },
      check,
    },
  ]) {
    const ending = this.ending('builder');
    const base = this.project.commit;
    const work = { base, commit: ending === 'no-change' ? base : `w${this.now}`, notes: '' };
    if (/limit|interrupted/.test(ending)) return this.paused(task, ending, work);
    const needless = check && !earlier && { base, commit: base, notes: '', unearned: true };
    const outcomes = {
      needless: { type: 'submitted', task, work: needless || work },
      dispute: { type: 'submitted', task, work: { ...work, dispute: 'Out of date.' } },
      crash: this.turnedBack(task, 'crash'),
      'time-out': this.turnedBack(task, 'time-out'),
      unfinished: { ...this.turnedBack(task, 'unfinished', { progressed: true }), work },
      conflict: { ...this.turnedBack(task, 'conflict'), work },
      question: choreOf(task) ? { type: 'dropped', task, text: '' } : { type: 'asked', task, text: 'Which?', work },
    };
    return [
      { type: 'spent', usd: 1 },
      (task === 'pawl:repair' && ending === 'question' ? undefined : outcomes[ending]) ?? {
        type: 'submitted',
        task,
        work,
      },
    ];
  }

  tester([{ id, task, feature, draft, claimed, checkFiles }]) {
    const ending = this.ending('tester');
    if (ending.startsWith('limit')) return this.paused(id, ending);
    const { commit, blobs } = this.project;
    const work = (claimed ? undefined : task.work) ?? { base: commit, commit, notes: '', unearned: true };
    const version = (path) => ({ path, blob: { id: `${path}@${this.now}` } });
    const paid = (event) => [{ type: 'spent', usd: 1 }, event];
    if (ending === 'nothing') return paid(this.turnedBack(id, 'no-usable-check'));
    if (task.next === 'dispute') {
      const { checks } = task.dispute;
      const replaced = (path) => blobs.get(path) ?? draft?.files[0].blob.id;
      const repairs = {
        files: checks.map((path) => ({ ...version(path), replaces: replaced(path) })),
        checks,
        proven: false,
      };
      return paid(
        ending === 'upheld'
          ? this.turnedBack(id, 'dispute-lost')
          : { type: 'checks-repaired', task: id, work, repairs },
      );
    }
    expect([draft, checkFiles.filter(({ path }) => path === `checks/${id}.sh`)]).toEqual([undefined, []]);
    this.seenToFail.delete(id);
    const check = `checks/${id}.sh`;
    return paid({
      type: 'check-written',
      task: id,
      work,
      draft: { check, files: [version(check)], criteria: criteriaHash(feature) },
    });
  }

  proof([resolved]) {
    const { id: task } = resolved;
    const draft = resolved.draft && lacksProof(resolved) ? resolved.draft : undefined;
    const checks = draft ? [draft.check] : resolved.repairs?.checks;
    if (!checks) return [];
    if (this.ending('proof') === 'vacuous') return [this.turnedBack(task, 'no-usable-check', { checks })];
    if (draft) this.seenToFail.add(task);
    return [{ type: 'proved', task, proof: draft && proofFor(resolved) }];
  }

  gate(members, step) {
    // The person's commit, or another batch's, moved the branch under it.
    if (this.state.audited !== this.project.commit || members.some((member) => needOf(member) !== 'gate')) return [];
    const tip = this.changed(new Map(members.map(({ id }) => [id, true])), members);
    const suite = suiteOf(tip, this.state, members).map(({ file }) => file);
    const owed = tip.plan.features.flatMap(({ id, passes }) => (passes && tip.checks.get(id)) || []);
    expect(suite).toEqual(expect.arrayContaining([...owed, PROJECT_CHECK]));

    const ending = this.ending('gate');
    if (ending === 'conflict') return [this.turnedBack(members[0].id, 'conflict')];
    if (ending !== 'done' && ending !== 'flaky') return this.red(members, step, ending, suite);
    for (const { id, feature, draft, repairs, check } of members) {
      expect([Boolean(check), !draft || this.seenToFail.has(id), repairs?.proven ?? true]).toEqual([
        Boolean(feature),
        true,
        true,
      ]);
    }
    this.project = tip;
    this.tested.add(tip.commit);
    const landings = members.map(({ id }) => ({ type: 'landed', task: id, tip: tip.commit, judged: [] }));
    return [...this.flakes(ending, suite), ...landings];
  }

  flakes(ending, suite) {
    return ending === 'flaky'
      ? quirksIn(
          suite.map((file) => ({ file, quirk: 'flaky' })),
          this.project,
        )
      : [];
  }

  red(members, step, ending, suite) {
    const file = (ending !== 'other-check' && members[0].check) || this.pick(suite);
    const failure = { file, status: ending === 'invalid' ? 'invalid' : 'failed', output: '', evidence: [] };
    const red = ending === 'app' ? { app: this.turnedBack().setback.detail } : { failures: [failure] };
    if (members.length > 1) return [{ type: 'split', groups: splitBatch(members, red) }];
    const verdict = blame(step, members[0], this.project, red);
    const checks = controlFor(verdict, members[0], this.project);
    if (!checks) return [verdict];
    const result = {
      done: { status: 'passed' },
      failed: { status: 'failed' },
      flaky: { status: 'passed', quirk: 'flaky' },
    };
    return afterControl(step, verdict, this.project, {
      kind: 'ran',
      results: checks.map(() => result[this.ending('control')]),
    });
  }

  audit() {
    const { project, state } = this;
    const ending = this.ending('audit');
    const reopened = project.plan.features.filter(({ id, passes }) => {
      if (!passes) return false;
      return project.checks.has(id) ? ending === 'reopens' : needOf(resolveTask(project, state, id)) === 'audit';
    });
    if (reopened.length > 0) this.project = this.changed(new Map(reopened.map(({ id }) => [id, false])));
    this.tested.add(this.project.commit);
    const { setback } = this.turnedBack('', 'check');
    return [
      ...this.flakes(
        ending,
        suiteOf(this.project, state).map(({ file }) => file),
      ),
      ...reopened.map(({ id }) => ({ type: 'reopened', task: id, setback })),
      { type: 'audited', commit: this.project.commit, broken: ending === 'broken' ? setback : undefined },
    ];
  }
}
