/**
 * All of `model/`, in a world that does anything at all: sessions end in every way, checks fail at will, the person
 * commits, and the process dies between any two events. The world stands in for git and the workers, and knows what
 * really happened. What follows from that is decided by Pawl's own code, and held against the promises.
 */
import fc from 'fast-check';
import { agendaOf } from '../../src/model/agenda.ts';
import { aheadFor } from '../../src/model/ahead.ts';
import { afterAudit, isThoroughAuditDue, reopenedOnPaper } from '../../src/model/audit.ts';
import { nextWait } from '../../src/model/bounds.ts';
import { isPlanning } from '../../src/model/chores.ts';
import { decide } from '../../src/model/decide.ts';
import { apply } from '../../src/model/fold.ts';
import { recordsForAudit, recordsForLanding } from '../../src/model/records.ts';
import { newState } from '../../src/model/state.ts';
import { quirksIn, suiteOf } from '../../src/model/suite.ts';
import { afterControl, afterGreen, afterRed, afterStaleProofs, redIn } from '../../src/model/task/blame.ts';
import { afterNoWork, afterWork } from '../../src/model/task/builder.ts';
import { dutyOf, isLastAttempt, needOf, startingWork, testsOf } from '../../src/model/task/next.ts';
import { afterProof } from '../../src/model/task/proof.ts';
import { resolveTask } from '../../src/model/task/resolve.ts';
import { afterTester, afterUnfinishedTester } from '../../src/model/task/tester.ts';
import { explainWobble, needsInquiry } from '../../src/model/task/wobble.ts';
import { featureOfCheck, isPassing, proofsOf } from '../../src/project/project.ts';

const PROJECT_CHECK = 'checks/_project.sh';

/** Every way in which each kind of step can end. The first is the honest one. */
export const ENDINGS = {
  builder: [
    'done',
    'no-change',
    'needless',
    'dispute',
    'changes-tests',
    'reopens',
    'crash',
    'time-out',
    'unfinished',
    'conflict',
    'question',
    'limit',
    'limit-after-work',
    'interrupted',
  ],
  tester: ['done', 'nothing', 'accepts', 'crash', 'limit', 'limit-after-work'],
  oldTests: ['done', 'failed'],
  proof: ['done', 'vacuous', 'app', 'own-check', 'invalid'],
  gate: ['done', 'flaky', 'own-check', 'other-check', 'invalid', 'app', 'conflict', 'stale'],
  inquiry: ['done', 'only-with-work', 'disturbed'],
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
  /** Versions of checks that were seen to fail. */
  seenToFail = new Set();
  /** By task: the testers' checks that a coder was shown failing, and those for which it then changed the code. */
  shown = new Map();
  fitted = new Map();
  /** The changes to the project's tests that passed with the old versions, or that a tester accepted. */
  harmless = new Set();
  /** The commits on which each check passed by itself. */
  thorough = new Set();
  /** The commits on which every passing feature's check passed. */
  tested = new Set();
  /** By step: its task as it stood when the session began. */
  briefed = new Map();
  /** By task: the candidates that its work began on. */
  footings = new Map();
  ended = new Set();
  /** The sessions that ran to their end, and were not lost to a kill before Pawl could record that. */
  finished = [];

  /** `meddling` is how often the person commits or kills the run, which unlike the endings is finite. */
  constructor({ features, rules, habits, dice, meddling = 0, mostSessions = 5000 }) {
    Object.assign(this, { rules, habits, dice, meddling, mostSessions });
    const checks = new Map(features.filter(({ hasCheck }) => hasCheck).map(({ id }) => [id, `checks/${id}.sh`]));
    const blobs = new Map([...checks.values(), PROJECT_CHECK].map((file) => [file, file]));
    this.project = this.commit({ features, checks, blobs, records: [] });
    this.record({ type: 'run-started', limits: rules });
  }

  commit({ features, checks, blobs, records }) {
    const checkFiles = new Map(Array.from(blobs, ([file, id]) => [file, { mode: '100644', id }]));
    const plan = { features, byId: new Map(features.map((feature) => [feature.id, feature])) };
    const project = {
      commit: `c${this.commits++}`,
      plan,
      checks,
      checkFiles,
      blobs,
      checksFolder: 'checks',
      lacks: [],
    };
    return { ...project, proofs: proofsOf(project, records) };
  }

  changed(passes, members = [], records = []) {
    const { plan, checks, blobs, proofs } = this.project;
    const written = members.flatMap(({ checkFiles }) => checkFiles.map(({ path, blob }) => [path, blob.id]));
    return this.commit({
      features: plan.features.map((feature) => ({ ...feature, passes: passes.get(feature.id) ?? feature.passes })),
      checks: new Map([...checks, ...members.flatMap(({ id, draft }) => (draft ? [[id, draft.check]] : []))]),
      blobs: new Map([...blobs, ...written]),
      records: [...new Map([...proofs.records, ...records.map((record) => [record.id, record])]).values()],
    });
  }

  /** The candidates on top of the branch. */
  tried(step, members) {
    const { project: base, state } = this;
    const reopened = members
      .flatMap(({ task }) => task.work.reopens ?? [])
      .filter((id) => isPassing(base, base.plan.byId.get(id)));
    const passes = new Map([...members.map(({ id }) => [id, true]), ...reopened.map((id) => [id, false])]);
    const records = members.flatMap((member) => recordsForLanding(base, state, member));
    return { step, base, tip: this.changed(passes, members, records), members, reopened };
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
    this.noteReading(body);
  }

  noteReading({ type, task, setback, work, draft, checks }) {
    const [shown, fitted] = [this.shown, this.fitted].map((map) => map.get(task) ?? map.set(task, new Set()).get(task));
    const isTesters = (check) => check !== PROJECT_CHECK && this.project.blobs.get(check) !== check;
    if (['submitted', 'paused', 'asked', 'turned-back'].includes(type) && work?.edited)
      shown.forEach((one) => fitted.add(one));
    if (type === 'reopened') [shown, fitted].forEach((set) => set.clear());
    if (setback && setback.reason !== 'no-usable-check')
      setback.checks?.filter(isTesters).forEach((one) => shown.add(one));
    const unread = {
      'check-written': [draft?.check],
      'looked-again': checks,
      'dispute-won': checks,
      landed: [...shown],
      dropped: [...shown],
    }[type];
    for (const check of unread ?? []) [shown, fitted].forEach((set) => set.delete(check));
  }

  run() {
    for (let turn = 0; turn < 50 * this.mostSessions && this.sessions <= this.mostSessions; turn++) {
      const action = decide(this);
      if (action.kind === 'finish') {
        keep({ 'Done is seen as in a new clone': action.outcome !== 'done' || this.thorough.has(this.project.commit) });
        return action.outcome;
      }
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
    this.ahead = undefined;
    for (const line of this.journal) apply(this.state, JSON.parse(line));
    this.now++;
    this.record({ type: 'run-started', limits: this.rules });
    for (const [step, { session, concluded }] of this.state.steps) {
      if (session && !concluded) {
        const [event] = this.sessionEnds(step, 'interrupted');
        keep({ 'a kill only pauses a session': event.type === 'paused', 'a session ends once': !this.ended.has(step) });
        this.record(event);
      }
      this.record({ type: 'step-ended', step });
    }
  }

  start({ step: kind, tasks }, step) {
    const { state, rules } = this;
    const ahead = ['audit', 'gate', 'proof'].includes(kind) ? undefined : aheadFor(this, tasks[0]);
    const { project } = ahead ?? this;
    const running = [...state.steps.values()];
    const isSession = !['audit', 'gate', 'proof'].includes(kind);
    const [task, feature] = [state.tasks.get(tasks[0]), project.plan.byId.get(tasks[0])];
    keep({
      'a task has one step at a time': !running.some((other) => other.tasks.some((id) => tasks.includes(id))),
      'nothing builds on an untested commit': kind === 'audit' || this.tested.has(this.project.commit),
      'nothing lands before what it stands on':
        kind !== 'gate' || tasks.every((id) => (this.footings.get(id) ?? []).every((other) => !this.isOnItsWay(other))),
      ...(isSession && {
        'there are no more sessions than jobs':
          kind === 'reviewer' ||
          running.filter((other) => other.session && other.kind !== 'reviewer').length < rules.jobs,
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
    if (kind === 'gate') this.offer(step, tasks);
    if (!isSession) return;
    if (ahead || kind !== 'tester') this.footings.set(tasks[0], ahead?.tasks);
    this.sessions++;
    const resolved = resolveTask(project, state, tasks[0]);
    const resumed = startingWork(resolved, kind, isLastAttempt(resolved, kind, rules.attempts)) !== undefined;
    this.briefed.set(step, resolved);
    this.record({
      type: 'session-started',
      step,
      session: { task: tasks[0], role: kind, resumed, base: project.commit, standsOn: ahead?.tasks },
    });
    this.record({ type: 'agent-started', step });
  }

  /** Half of the time, a batch's own checks pass at once, and sessions may start on top of it. */
  offer(step, tasks) {
    const members = tasks.map((id) => resolveTask(this.project, this.state, id));
    for (const id of tasks) this.footings.delete(id);
    if (this.ahead || members.some(({ feature }) => !feature) || this.pick([true, false])) return;
    this.ahead = { step, tasks, base: this.project, project: this.tried(step, members).tip };
  }

  isOnItsWay(id) {
    return agendaOf(this.project, this.state, this.rules).includes(id);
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
    if (this.ahead?.step === step || this.ahead?.base !== this.project) this.ahead = undefined;
    for (const { type, task } of events)
      for (const [id, others] of type === 'landed' ? this.footings : [])
        this.footings.set(
          id,
          others?.filter((one) => one !== task),
        );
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
    return [!isFree && { type: 'spent', step, usd: 1 }, ...this.sessionEnds(step, ending), wait].filter(Boolean);
  }

  sessionEnds(step, how) {
    const { project, words: detail } = this;
    const { session } = this.state.steps.get(step);
    const resolved = this.briefed.get(step);
    const kinds = { crash: 'crashed', 'time-out': 'timed-out', limit: 'limit', 'limit-after-work': 'limit' };
    const isNeedless = how === 'needless' && resolved.check && !resolved.task.work;
    const kind = kinds[how] ?? (how === 'interrupted' || isNeedless ? how : 'finished');
    const reported = { question: 'question', unfinished: 'unfinished', accepts: 'accept' }[how];
    const report = reported && { kind: reported, text: detail };
    const ended = { step, session, resolved, result: { ending: { kind, detail }, report } };
    const progressed = !['limit', 'interrupted', 'no-change'].includes(how);
    if (session.role === 'tester') {
      const unfinished = afterUnfinishedTester(ended, progressed, []);
      return unfinished ? [unfinished] : this.testerLeaves(ended, how);
    }

    const isPlanner = isPlanning(session.task);
    const reopens =
      isPlanner && how === 'reopens'
        ? project.plan.features.filter((one) => isPassing(project, one)).map(({ id }) => id)
        : [];
    const work = {
      base: project.commit,
      commit: progressed ? `w${this.now}` : project.commit,
      notes: '',
      edited: progressed && !isPlanner,
      reopens,
      tests: how === 'changes-tests' ? { files: ['test.js'], digest: detail } : undefined,
      conflicts: how === 'conflict' ? ['file'] : [],
      dispute: how === 'dispute' ? 'Out of date.' : undefined,
    };
    const plan = isPlanner ? { added: progressed ? ['another'] : [], reopened: reopens } : undefined;
    return [
      afterNoWork(ended, project, { saved: work.commit, progressed }) ??
        afterWork(ended, { work, progressed, dropped: [], plan }),
    ];
  }

  testerLeaves(ended, how) {
    const { id, task, read, checkFiles } = ended.resolved;
    const duties = { check: [`checks/${id}.sh`], ruling: task.dispute?.checks, 'second-look': read, tests: [] };
    const kept = (how === 'nothing' ? [] : duties[dutyOf(ended.resolved)]).map((path) => {
      const blob = checkFiles.find((file) => file.path === path)?.blob.id ?? this.project.blobs.get(path);
      return { path, before: blob && { id: blob }, after: { id: `${path}@${this.now}` } };
    });
    if (how === 'accepts') this.harmless.add(task.work?.tests?.digest);
    return afterTester(ended, this.project, { kept, dropped: [], persons: [] });
  }

  /** A worker's answer, in which `failing` fail. */
  ran(checks, failing, ending) {
    if (ending === 'app') return { kind: 'app-failed', detail: this.words };
    const results = checks.map((file) => ({
      file,
      status: !failing.includes(file) ? 'passed' : ending === 'invalid' ? 'invalid' : 'failed',
      quirk: ending === 'flaky' ? 'flaky' : undefined,
      output: '',
      cases: [],
      judged: [],
      evidence: [],
    }));
    return { kind: 'ran', results };
  }

  proof(step, [candidate]) {
    if (needOf(candidate) !== 'proof') return [];
    const { id, task, draft, repairs, checkFiles } = candidate;
    const tested = this.tried(step, [candidate]);
    if (testsOf(candidate) === 'uncompared') {
      const failure = this.ending('oldTests') === 'failed' ? this.words : undefined;
      if (!failure) this.harmless.add(task.work.tests.digest);
      const comparison = { work: task.work.commit, base: tested.base.commit, failure };
      return [{ type: 'tests-compared', step, task: id, comparison }];
    }

    const ending = this.ending('proof');
    const checks = [...new Set([draft?.check, ...(repairs?.checks ?? [])])].filter(Boolean);
    const isRed = ending === 'own-check' || ending === 'invalid';
    const withWork = this.ran(checks, isRed ? checks : [], isRed ? ending : 'done');
    const events = this.judge(tested, withWork);
    if (events) return events;

    if (ending === 'done') for (const { blob } of checkFiles) this.seenToFail.add(blob.id);
    const without = this.ran(checks, ending === 'done' ? checks : [], ending).results;
    const observed = checks.map((path, index) => ({
      id: featureOfCheck(tested.tip, path),
      files: [{ path, blob: tested.tip.blobs.get(path), author: 'tester' }],
      withWork: withWork.results[index],
      without: without && { proof: { against: 'blank' }, result: without[index] },
    }));
    return afterProof(step, tested.base, candidate, observed);
  }

  /** Nothing if it is green. */
  judge(tested, result) {
    const { state } = this;
    let red = redIn(result);
    const wobble = !red && result.results.find(({ quirk }) => quirk);
    if (wobble) {
      const ending = needsInquiry(wobble, tested.tip, state) ? this.ending('inquiry') : undefined;
      const disturber = result.results.find(({ file }) => file !== wobble.file && !state.quirks.get(file)?.alone)?.file;
      const steady = { repeated: 0, fresh: 0 };
      const findings = ending === 'disturbed' ? { ...steady, crowded: true, disturber } : { repeated: 2, fresh: 2 };
      const explanation = ending
        ? explainWobble(
            { ...tested, state },
            wobble,
            { findings, output: this.words },
            ending === 'only-with-work' ? steady : findings,
          )
        : { events: quirksIn([wobble], tested.tip) };
      keep({
        'work that makes a check wobble is not excused': (ending === 'only-with-work') === 'failure' in explanation,
      });
      if (explanation.again) return explanation.events;
      for (const event of explanation.events ?? []) this.record(event);
      red = explanation.failure && { failures: [explanation.failure] };
    }
    if (!red) return undefined;

    const decision = afterRed(tested, state, red, Boolean(wobble));
    if (decision.kind === 'control') return this.control(tested.step, decision);
    const isCharged = decision.events.some(({ type }) => type === 'turned-back');
    keep({ 'nobody in a red batch is charged': tested.members.length === 1 || !isCharged });
    return decision.events;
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

    const tested = this.tried(step, members);
    const { tip, reopened } = tested;
    const suite = suiteOf(tip, state, members).map(({ file }) => file);
    const isGreen = ['done', 'flaky', 'stale'].includes(ending);
    const [{ id: first, check, trial }] = members;
    const failing = isGreen
      ? []
      : [(ending !== 'other-check' && check) || this.pick(suite.filter((file) => file !== check))];
    const isStale = ending === 'stale' && trial && (members.length > 1 || trial.base !== base.commit);
    const events =
      this.judge(tested, this.ran(suite, failing, ending)) ??
      (isStale ? [afterStaleProofs(tested, [first])] : afterGreen(tested, state));
    if (events) return events;

    const owed = tip.plan.features.flatMap(({ id, passes }) => (passes && tip.checks.get(id)) || []);
    const written = members.flatMap(({ checkFiles }) => checkFiles.map(({ blob }) => blob.id));
    keep({
      'only a green tree lands': isGreen,
      'every earlier check ran': [...owed, PROJECT_CHECK].every((file) => suite.includes(file)),
      'a feature lands with a check, and its proof': members.every(
        ({ id, feature }) => !feature || isPassing(tip, tip.plan.byId.get(id)),
      ),
      "a tester's check was seen to fail": written.every((blob) => this.seenToFail.has(blob)),
      'no work lands only on cases that its coder has read': members.every(({ id }) =>
        [...(this.fitted.get(id) ?? [])].every((one) => !tip.blobs.has(one)),
      ),
      'no test is weakened unseen': members.every(
        ({ task: { work } }) => !work.tests || this.harmless.has(work.tests.digest),
      ),
    });
    this.project = tip;
    this.tested.add(tip.commit);
    return [
      ...members.map(({ id }) => ({ type: 'landed', step, task: id, tip: tip.commit, judged: [] })),
      ...reopened.map((task) => ({
        type: 'reopened',
        task,
        setback: { reason: 'review', detail: this.words, checks: [tip.checks.get(task)] },
      })),
    ];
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
    const reopened = reopenedOnPaper(this.state, this.project);
    const isLast = reopened.size === 0 && isThoroughAuditDue(this);
    const failsHere = (file) => ending === (file === PROJECT_CHECK ? 'broken' : 'reopens');
    const quirks = [];
    for (let round = 0; ; round++) {
      const records = recordsForAudit(this.project, this.state, new Set(reopened.keys()));
      const passes = new Map(Array.from(reopened.keys(), (id) => [id, false]));
      const tip = reopened.size + records.length > 0 ? this.changed(passes, [], records) : this.project;
      const suite = suiteOf(tip, this.state).map(({ file }) => file);
      const { results } = this.ran(suite, suite.filter(failsHere), ending);
      quirks.push(...quirksIn(results, tip));
      const events = afterAudit(tip, results, reopened, isLast && round === 0);
      if (!events) continue;
      const passing = tip.plan.features.flatMap(({ id, passes }) => (passes && tip.checks.get(id)) || []);
      keep({ 'what fails on the branch is reopened': !passing.some(failsHere) });
      this.project = tip;
      this.tested.add(tip.commit);
      if (isLast && round === 0 && ending !== 'broken') this.thorough.add(tip.commit);
      return [...quirks, ...events];
    }
  }
}

function keep(promises) {
  const broken = Object.keys(promises).find((promise) => !promises[promise]);
  if (broken) throw new Error(`Broken: ${broken}.`);
}
