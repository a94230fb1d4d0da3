/** What happened to each task, folded from the journal. It imports nothing of Node's, so a browser can fold it too. */
import { choreOf } from '../../model/chores.ts';
import { isSteering, type EventOf, type PawlEvent, type SessionStart } from '../../model/events.ts';
import type { Seen, Setback } from '../../model/task/parts.ts';
import type { Proof } from '../../project/proofs.ts';
import type { Role } from '../../protocol/job.ts';
import { costText } from '../../system/text.ts';

const KEPT_LANDINGS = 20;

/** What came of a session. The gate's verdict on its work replaces `submitted` when there is one. */
export type SessionOutcome =
  | { kind: 'submitted' | 'landed' }
  | { kind: 'check-written' | 'checks-repaired' | 'checks-upheld' | 'cases-added' | 'looked-again'; checks: string[] }
  /** It was turned back for these checks, and a ruling found them at fault. */
  | { kind: 'cleared'; checks: string[] }
  /** It changed no code, and its case against these checks held. */
  | { kind: 'dispute-won'; checks: string[] }
  | { kind: 'tests-accepted' | 'tests-refused' | 'unopposed' }
  | { kind: 'turned-back'; setback: Setback }
  | { kind: 'asked' | 'paused' | 'dropped' | 'disputed'; text: string };

export interface SessionRecord extends Pick<
  SessionStart,
  'task' | 'role' | 'attempt' | 'agent' | 'metered' | 'base' | 'ref'
> {
  step: string;
  machine?: string;
  startedAt: number;
  endedAt?: number;
  /** False if the feature's check passed already, or if the session was cut short before its agent began. */
  agentStarted: boolean;
  /** US dollars, as far as they are known. */
  cost: number;
  costUnknown?: boolean;
  /** Its changes that Pawl did not take, and why. */
  dropped: string[];
  leftOut?: Pick<EventOf<'left-out'>, 'files' | 'total'>;
  outcome?: SessionOutcome;
}

export interface LandingRecord {
  at: number;
  task: string;
  title: string;
  commit: string;
  /** The commit that the gate tested, which may hold others of its batch too. */
  tip: string;
  evidence: string[];
  judged: string[];
  reopened?: boolean;
}

export interface TaskHistory {
  /** Oldest first. */
  sessions: SessionRecord[];
  cost: number;
  /** How its check was last seen to fail, and what it printed. That version of it may not be the one that stands. */
  proof?: { at: number; proof: Proof; output: string };
  /** Nothing once it has been reopened. */
  landing?: LandingRecord;
  reopenings: { at: number; setback: Setback }[];
}

export interface History {
  tasks: Map<string, TaskHistory>;
  /** By step, oldest first. */
  sessions: Map<string, SessionRecord>;
  /** By the blob of a check. */
  seen: Map<string, Seen>;
  spent: number;
  spentByRole: Partial<Record<Role, number>>;
  /** A point for each change in the counts. */
  burnUp: { at: number; total: number; passing: number; spent: number }[];
  /** Of features, the latest first. */
  landings: LandingRecord[];
  lastEventAt: number;
}

export function newHistory(): History {
  return {
    tasks: new Map(),
    sessions: new Map(),
    seen: new Map(),
    spent: 0,
    spentByRole: {},
    burnUp: [],
    landings: [],
    lastEventAt: 0,
  };
}

/** Changes `history` in place. */
export function applyToHistory(history: History, event: PawlEvent): void {
  const session = 'step' in event ? history.sessions.get(event.step) : undefined;
  if (session) applyToSession(history, session, event);
  applyToProject(history, event);
  // Steering is also recorded between runs, and says nothing of how long a killed run lived.
  if (!isSteering(event)) history.lastEventAt = event.at;
}

function taskOf(history: History, id: string): TaskHistory {
  if (!history.tasks.has(id)) history.tasks.set(id, { sessions: [], cost: 0, reopenings: [] });
  return history.tasks.get(id)!;
}

function applyToSession(history: History, session: SessionRecord, event: PawlEvent): void {
  switch (event.type) {
    case 'assigned':
      session.machine = event.machine;
      break;
    case 'agent-started':
      session.agentStarted = true;
      if (!session.metered) session.costUnknown = true;
      break;
    case 'spent':
      session.cost += event.usd;
      session.costUnknown = event.unknown;
      taskOf(history, session.task).cost += event.usd;
      history.spent += event.usd;
      history.spentByRole[session.role] = (history.spentByRole[session.role] ?? 0) + event.usd;
      break;
    case 'submitted': {
      const { dispute, edited } = event.work;
      session.outcome = dispute && !edited ? { kind: 'disputed', text: dispute } : { kind: 'submitted' };
      if (!session.leftOut) session.dropped = event.dropped;
      break;
    }
    case 'left-out':
      session.leftOut = { files: event.files, total: event.total };
      session.dropped = event.files.map(({ path }) => path);
      break;
    case 'check-written':
      session.outcome = { kind: 'check-written', checks: [event.draft.check] };
      break;
    case 'checks-repaired':
      session.outcome = { kind: 'checks-repaired', checks: event.repairs.checks };
      break;
    case 'looked-again':
      session.outcome = { kind: event.repairs ? 'cases-added' : 'looked-again', checks: event.checks };
      break;
    case 'unopposed':
    case 'tests-accepted':
      session.outcome ??= { kind: event.type };
      break;
    case 'turned-back':
      if (event.setback.reason === 'tests-changed') session.outcome ??= { kind: 'tests-refused' };
      else
        session.outcome =
          event.setback.reason === 'dispute-lost'
            ? { kind: 'checks-upheld', checks: event.setback.checks ?? [] }
            : { kind: 'turned-back', setback: event.setback };
      break;
    case 'asked':
      session.outcome = { kind: 'asked', text: event.text };
      break;
    case 'paused':
      session.outcome = { kind: 'paused', text: event.reason };
      break;
    case 'step-ended':
      session.endedAt ??= event.at;
      break;
    default:
  }
}

function applyToProject(history: History, event: PawlEvent): void {
  const { at } = event;
  switch (event.type) {
    case 'run-started':
    case 'run-ended':
      for (const session of history.sessions.values()) session.endedAt ??= history.lastEventAt;
      break;
    case 'progress': {
      const { total, passing } = event;
      const last = history.burnUp.at(-1);
      if (last?.total !== total || last.passing !== passing)
        history.burnUp.push({ at, total, passing, spent: history.spent });
      break;
    }
    case 'session-started': {
      const { task, role, attempt, agent, metered, base, ref } = event.session;
      const facts = { step: event.step, task, role, attempt, agent, metered, base, ref };
      const session = { ...facts, startedAt: at, agentStarted: false, cost: 0, dropped: [] };
      history.sessions.set(event.step, session);
      taskOf(history, task).sessions.push(session);
      break;
    }
    case 'proved':
      if (event.proof) taskOf(history, event.task).proof = { at, proof: event.proof, output: event.output };
      for (const seen of event.seen ?? []) history.seen.set(seen.blob, seen);
      break;
    case 'turned-back':
      passVerdict(taskOf(history, event.task), { kind: 'turned-back', setback: event.setback }, event.step);
      break;
    case 'dispute-won':
      for (const session of taskOf(history, event.task).sessions) {
        const { reason, checks } = session.outcome?.kind === 'turned-back' ? session.outcome.setback : {};
        const isCleared =
          reason && event.refunded.includes(reason) && checks?.every((one) => event.checks.includes(one));
        if (isCleared) session.outcome = { kind: 'cleared', checks: checks! };
        if (session.outcome?.kind === 'disputed') session.outcome = { kind: 'dispute-won', checks: event.checks };
      }
      break;
    case 'reworded':
      if (!event.wording) history.tasks.delete(event.task);
      break;
    case 'asked':
      if (!history.sessions.has(event.step))
        passVerdict(taskOf(history, event.task), { kind: 'asked', text: event.text });
      break;
    case 'dropped': {
      const last = taskOf(history, event.task).sessions.at(-1);
      if (last) last.outcome ??= { kind: 'dropped', text: event.text };
      break;
    }
    case 'landed': {
      const { task, title, commit, tip, evidence, judged } = event;
      const landing = { at, task, title, commit, tip, evidence, judged };
      taskOf(history, task).landing = landing;
      passVerdict(taskOf(history, task), { kind: 'landed' });
      if (!choreOf(task)) history.landings = [landing, ...history.landings].slice(0, KEPT_LANDINGS);
      break;
    }
    case 'reopened': {
      const task = taskOf(history, event.task);
      task.reopenings.push({ at, setback: event.setback });
      if (task.landing) task.landing.reopened = true;
      task.landing = undefined;
      break;
    }
    default:
  }
}

/** A verdict comes steps later, and belongs to the session whose work was judged: a tester's if it is on the check. */
function passVerdict({ sessions }: TaskHistory, verdict: SessionOutcome, step?: string): void {
  const onCheck = verdict.kind === 'turned-back' && verdict.setback.reason === 'no-usable-check';
  const author = sessions.findLast(({ role }) => (role === 'tester') === onCheck);
  const pending = onCheck ? author?.step !== step : ['submitted', 'disputed'].includes(author?.outcome?.kind ?? '');
  if (author && pending) author.outcome = verdict;
}

export function costOf(sessions: SessionRecord[]): string {
  return costText(
    sessions.reduce((sum, { cost }) => sum + cost, 0),
    sessions.some(({ costUnknown }) => costUnknown),
  );
}
