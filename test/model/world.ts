/**
 * All of `model/`, in a world that does anything at all: sessions end in every way, checks fail at will, the person
 * commits, and the process dies between any two events. The world stands in for git and the workers, and knows what
 * really happened. What follows from that is decided by Pawl's own code, and held against the promises.
 */
import fc from 'fast-check';
import { afterAudit, reopenedOnPaper } from '../../src/model/audit.ts';
import { nextWait } from '../../src/model/bounds.ts';
import { isPlanning } from '../../src/model/chores.ts';
import { decide } from '../../src/model/decide.ts';
import { apply } from '../../src/model/fold.ts';
import { newState } from '../../src/model/state.ts';
import { quirksIn, suiteOf } from '../../src/model/suite.ts';
import { afterControl, afterGate } from '../../src/model/task/blame.ts';
import { afterNoWork, afterWork } from '../../src/model/task/builder.ts';
import { isLastAttempt, needOf, startingWork } from '../../src/model/task/next.ts';
import { afterProof, proofRunFor } from '../../src/model/task/proof.ts';
import { resolveTask } from '../../src/model/task/resolve.ts';
import { afterNewCheck, afterRuling, afterUnfinishedTester } from '../../src/model/task/tester.ts';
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
  tester: ['done', 'nothing', 'weakens', 'crash', 'limit', 'limit-after-work'],
  proof: ['done', 'vacuous', 'app'],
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
  /** Versions of checks that were seen to fail, and that assert less than what they replace. */
  seenToFail = new Set();
  weakened = new Set();
  /** The commits on which every passing feature's check passed. */
  tested = new Set();
  /** By step: its task as it stood when the session began. */
  briefed = new Map();
  ended = new Set();
  /** The sessions that ran to their end, and were not lost to a kill before Pawl could record that. */
  finished = [];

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

  /** The next run knows only the journal, and takes the sessions that were left open as interrupted. */
  kill() {
    this.state = newState();
    for (const line of this.journal) apply(this.state, JSON.parse(line));
    this.now++;
    this.record({ type: 'run-started', limits: this.rules });
    for (const [step, { session, concluded }] of this.state.steps) {
      if (session && !concluded) {
        const event = this.sessionEnds(step, 'interrupted');
        keep({ 'a kill only pauses a session': event.type === 'paused', 'a session ends once': !this.ended.has(step) });
        this.record(event);
      }
      this.record({ type: 'step-ended', step });
    }
  }

  start({ step: kind, tasks }, step) {
    const { state, project, rules } = this;
    const running = [...state.steps.values()];
    const isSession = !['audit', 'gate', 'proof'].includes(kind);
    const [task, feature] = [state.tasks.get(tasks[0]), project.plan.byId.get(tasks[0])];
    keep({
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
    });

    this.record({ type: 'step-started', step, kind, tasks });
    if (!isSession) return;
    this.sessions++;
    const resolved = resolveTask(project, state, tasks[0]);
    const resumed = startingWork(resolved, kind, isLastAttempt(resolved, kind, rules.attempts)) !== undefined;
    this.briefed.set(step, resolved);
    this.record({ type: 'session-started', step, session: { task: tasks[0], role: kind, resumed } });
    this.record({ type: 'agent-started', step });
  }

  /** One running step ends. With none, the wait does. */
  pass() {
    this.now += 1000;
    if (this.state.steps.size === 0)
      return void (this.now = Math.max(this.now, this.state.run.waits.model?.until ?? 0));
    const [step, { kind, tasks, session }] = this.pick([...this.state.steps]);
    const resolved = tasks.map((id) => resolveTask(this.project, this.state, id));
    const before = this.project;
    const events = session ? this.session(step, kind) : this[kind](step, resolved);
    for (const event of [...events, { type: 'step-ended', step }]) {
      // What moves the branch is in the journal beforehand, so no kill can part the two.
      if (this.project === before && this.meddles(12)) return this.kill();
      this.record(event);
      if (event.task && event.step) this.ended.add(step);
      if (session && ['submitted', 'check-written'].includes(event.type)) this.finished.push(`${kind} ${tasks[0]}`);
    }
  }

  /** Each failure has words of its own, so that a streak of equal ones does not end a loop early. */
  get words() {
    return Array.from(String(this.now), (digit) => 'abcdefghij'[digit]).join('');
  }

  session(step, role) {
    const ending = this.ending(role === 'tester' ? 'tester' : 'builder');
    const wait = ending.startsWith('limit') && nextWait(this.state.run, { kind: 'model', reason: ending }, this.now);
    const isFree = ending === 'limit' || ending === 'interrupted';
    return [!isFree && { type: 'spent', step, usd: 1 }, this.sessionEnds(step, ending), wait].filter(Boolean);
  }

  sessionEnds(step, how) {
    const { project, words: detail } = this;
    const { session } = this.state.steps.get(step);
    const resolved = this.briefed.get(step);
    const kinds = { crash: 'crashed', 'time-out': 'timed-out', limit: 'limit', 'limit-after-work': 'limit' };
    const isNeedless = how === 'needless' && resolved.check && !resolved.task.work;
    const kind = kinds[how] ?? (how === 'interrupted' || isNeedless ? how : 'finished');
    const report = how === 'question' || how === 'unfinished' ? { kind: how, text: detail } : undefined;
    const ended = { step, session, resolved, result: { ending: { kind, detail }, report } };
    const progressed = !['limit', 'interrupted', 'no-change'].includes(how);
    if (session.role === 'tester') return afterUnfinishedTester(ended, progressed) ?? this.testerLeaves(ended, how);

    const work = {
      base: project.commit,
      commit: progressed ? `w${this.now}` : project.commit,
      notes: '',
      conflicts: how === 'conflict' ? ['file'] : [],
      dispute: how === 'dispute' ? 'Out of date.' : undefined,
    };
    const plan = isPlanning(session.task) ? { added: Number(progressed) } : undefined;
    return (
      afterNoWork(ended, project, { saved: work.commit, progressed }) ??
      afterWork(ended, { work, progressed, dropped: [], plan })
    );
  }

  testerLeaves(ended, how) {
    const { id, task, draft } = ended.resolved;
    const isRuling = task.next === 'dispute';
    const paths = how === 'nothing' ? [] : isRuling ? task.dispute.checks : [`checks/${id}.sh`];
    const changes = paths.map((path) => ({
      path,
      before: isRuling ? { id: this.project.blobs.get(path) ?? draft?.files[0].blob.id } : undefined,
      after: { id: `${path}@${this.now}` },
    }));
    if (!isRuling) return afterNewCheck(ended, this.project, changes);
    if (how === 'weakens') for (const { after } of changes) this.weakened.add(after.id);
    return afterRuling(ended, this.project, changes, how === 'weakens' ? this.words : undefined);
  }

  /** A worker's answer, in which `failing` fail. */
  ran(checks, failing, ending) {
    if (ending === 'app') return { kind: 'app-failed', detail: this.words };
    const results = checks.map((file) => ({
      file,
      status: !failing.includes(file) ? 'passed' : ending === 'invalid' ? 'invalid' : 'failed',
      quirk: ending === 'flaky' ? 'flaky' : undefined,
      output: '',
      evidence: [],
    }));
    return { kind: 'ran', results };
  }

  proof(step, [resolved]) {
    if (needOf(resolved) !== 'proof') return [];
    let next = proofRunFor(resolved);
    while (!next.type) {
      const ending = this.ending('proof');
      const failing = ending === 'done' ? next.checks : [];
      for (const { path, blob } of resolved.checkFiles) if (failing.includes(path)) this.seenToFail.add(blob.id);
      next = afterProof(step, resolved, next, this.ran(next.checks, failing, ending));
    }
    return [next];
  }

  gate(step, members) {
    const { project: base, state } = this;
    // The person's commit, or another batch's, moved the branch under it.
    if (state.audited !== base.commit || members.some((member) => needOf(member) !== 'gate')) return [];
    const ending = this.ending('gate');
    if (ending === 'conflict') {
      const setback = { reason: 'conflict', summary: '', detail: this.words };
      return [{ type: 'turned-back', step, task: members[0].id, setback }];
    }

    const tip = this.changed(new Map(members.map(({ id }) => [id, true])), members);
    const suite = suiteOf(tip, state, members).map(({ file }) => file);
    const isGreen = ending === 'done' || ending === 'flaky';
    const [{ check }] = members;
    const failing = isGreen
      ? []
      : [(ending !== 'other-check' && check) || this.pick(suite.filter((file) => file !== check))];
    const result = this.ran(suite, failing, ending);
    const quirks = quirksIn(result.results ?? [], tip);
    const decision = afterGate(step, state, base, members, result);
    if (decision.kind === 'control') return this.control(step, decision);
    if (decision.kind === 'record') {
      const isCharged = decision.events.some(({ type }) => type === 'turned-back');
      keep({ 'nobody in a red batch is charged': members.length === 1 || !isCharged });
      return [...quirks, ...decision.events];
    }

    const owed = tip.plan.features.flatMap(({ id, passes }) => (passes && tip.checks.get(id)) || []);
    const written = members.flatMap(({ checkFiles }) => checkFiles.map(({ blob }) => blob.id));
    keep({
      'only a green tree lands': isGreen,
      'every earlier check ran': [...owed, PROJECT_CHECK].every((file) => suite.includes(file)),
      'a feature lands with a check': members.every(({ feature, check }) => !feature || check),
      "a tester's check was seen to fail": written.every((blob) => this.seenToFail.has(blob)),
      'no check is weakened': !written.some((blob) => this.weakened.has(blob)),
    });
    this.project = tip;
    this.tested.add(tip.commit);
    return [...quirks, ...members.map(({ id }) => ({ type: 'landed', step, task: id, tip: tip.commit, judged: [] }))];
  }

  control(step, { checks, blamed }) {
    const ending = this.ending('control');
    const files = checks.map(({ file }) => file);
    const events = afterControl(step, blamed, this.project, this.ran(files, ending === 'failed' ? files : [], ending));
    const branchFails = files.length > 0 && ending !== 'done';
    keep({ 'nobody is blamed for what the branch fails too': events.includes(blamed) !== branchFails });
    return events;
  }

  audit() {
    const ending = this.ending('audit');
    const { reopened } = reopenedOnPaper(this.state, this.project);
    const failsHere = (file) => ending === (file === PROJECT_CHECK ? 'broken' : 'reopens');
    const quirks = [];
    for (;;) {
      const tip =
        reopened.size > 0 ? this.changed(new Map(Array.from(reopened.keys(), (id) => [id, false]))) : this.project;
      const suite = suiteOf(tip, this.state).map(({ file }) => file);
      const { results } = this.ran(suite, suite.filter(failsHere), ending);
      quirks.push(...quirksIn(results, tip));
      const events = afterAudit(tip, results, reopened);
      if (!events) continue;
      const passing = tip.plan.features.flatMap(({ id, passes }) => (passes && tip.checks.get(id)) || []);
      keep({ 'what fails on the branch is reopened': !passing.some(failsHere) });
      this.project = tip;
      this.tested.add(tip.commit);
      return [...quirks, ...events];
    }
  }
}

function keep(promises) {
  const broken = Object.keys(promises).find((promise) => !promises[promise]);
  if (broken) throw new Error(`Broken: ${broken}.`);
}
