/**
 * The seam between the coordinator and its workers. A job is plain JSON: a commit, plus a session to hold or checks
 * to run. A worker answers with events and then one result. Expected failures are results, never exceptions.
 */
import type { AgentChoice } from './agents.ts';
import type { Tool } from './tools.ts';

/** Settings, events and jobs name a role. What it is told and may do is in `roles/roles.ts`. */
export const ROLES = ['initializer', 'coder', 'tester', 'reviewer', 'tidier'] as const;

export type Role = (typeof ROLES)[number];

export type Job = SessionJob | ChecksJob;

interface AnyJob {
  id: string;
  /** What the workspace holds when the job starts. */
  commit: string;
  checksFolder: string;
  /** Where the app listens if it ignores `PORT`. */
  url?: string;
  startTimeout?: number;
  checkTimeout: number;
}

export interface SessionJob extends AnyJob {
  kind: 'session';
  role: Role;
  /** The feature's id, or nothing for work that is no feature. */
  feature?: string;
  attempt: number;
  /** The ids of the features whose checks a tester is to rule on. */
  disputed: string[];
  prompt: string;
  tools: Tool[];
  /** A commit outside the history of `commit` that the prompt refers to, so git must be able to show it. */
  mentioned?: string;
  agent: AgentChoice;
  planFile: string;
  /** Its checks may need a browser, which the machine has to be seen to drive first. */
  needsBrowser?: boolean;
  /** A check to try first. If it passes, the agent is not started. */
  unlessPasses?: string;
  /** The runner saves the tree that the session leaves under this ref, as a child of `commit`. */
  ref: string;
  /** The rules that the person keeps outside the tree for what git ignores. */
  ignored?: string;
  /** Globs of files that are saved although they look like secrets or build output, or are huge. */
  allowCommit?: string[];
  /** US dollars that are left. */
  budget?: number;
  sessionTimeout: number;
  idleTimeout: number;
}

export interface ChecksJob extends AnyJob {
  kind: 'checks';
  /** The branch's tip. Dependencies that a commit outside its history installed are not trusted. */
  branch: string;
  /** In the order to run them. */
  checks: Check[];
  /**
   * With `fail`, a blank page stands in for a server that `init.sh` does not start. With `fail-blank`, the commit holds
   * nothing but checks, so the blank page is all there is.
   */
  expect: 'pass' | 'fail' | 'fail-blank';
  /** Stop at the first failure that a second run confirms. */
  failFast: boolean;
  /** Checks at once. Without it, the worker uses its cores, and hands back checks that mostly wait. */
  width?: number;
}

export interface Check {
  file: string;
  /** Runs alone on a fresh app that must fail too, before a failure counts. */
  retries: number;
  /** Runs before the others, and leaves a screenshot. */
  first?: boolean;
  /** Must pass twice in a row. */
  twice?: boolean;
  /** Known to collide with other checks. */
  alone?: boolean;
}

export type JobEvent =
  | { type: 'assigned'; machine: string }
  | { type: 'agent-started' }
  | { type: 'transcript'; entry: TranscriptEntry }
  | ({ type: 'cost' } & Cost)
  | { type: 'features'; features: { id: string; title: string }[] }
  | { type: 'checked'; file: string }
  | { type: 'evidence'; name: string; base64: string }
  | { type: 'host-denied'; host: string };

/** What a session has cost so far. */
export interface Cost {
  usd: number;
  /** Those that have no known price, and are not in `usd`. */
  tokens: number;
  /** The one that the agent calls. */
  model?: string;
}

export interface TranscriptEntry {
  /** `output` is a piece of a program's stream, and may end mid-line. `pawl` is Pawl speaking to the agent. */
  kind: 'prompt' | 'text' | 'tool' | 'result' | 'output' | 'pawl';
  text: string;
  tool?: string;
}

export interface Report {
  kind: 'question' | 'dispute' | 'unfinished' | 'already-works';
  text: string;
}

/** Nobody's fault: no browser, a registry that is down, a full disk. If it is `lasting`, waiting will not help. */
export interface Unable {
  kind: 'unable';
  detail: string;
  lasting: boolean;
}

export type Ending =
  | { kind: 'finished' }
  /** The feature's check passed before the agent was started. */
  | { kind: 'needless' }
  | { kind: 'context-full' }
  | { kind: 'interrupted' }
  | { kind: 'crashed' | 'timed-out'; detail: string }
  /** A usage limit or an outage. */
  | { kind: 'limit'; detail: string; until?: number }
  /** What no wait cures, such as bad credentials or a spending cap. */
  | { kind: 'refused'; detail: string }
  | Unable;

export interface SessionResult {
  ending: Ending;
  report?: Report;
}

export interface CheckResult {
  file: string;
  /** `invalid` is a check that could prove nothing: it is malformed, skipped, or asserts nothing. */
  status: 'passed' | 'failed' | 'invalid';
  /** For a pass that followed a failure: `collides` passes only alone, `flaky` failed even alone. */
  quirk?: 'collides' | 'flaky';
  output: string;
  ms: number;
  /** Names of the files sent as `evidence` events. */
  evidence: string[];
  /** Criteria that no script can judge, each with the tester's verdict. */
  judged: string[];
}

export interface AppFailed {
  kind: 'app-failed';
  detail: string;
  /** What the job did not have, that `init.sh` has when it is run by hand. Each says how to hand it over. */
  lacks?: string[];
}

export type ChecksResult =
  /** Checks without a result were not run: the job failed fast, or handed them back. */
  { kind: 'ran'; results: CheckResult[] } | AppFailed | { kind: 'interrupted' } | Unable;

/** A result that says something about the commit. */
export type CheckedResult = Extract<ChecksResult, { kind: 'ran' | 'app-failed' }>;

export type ResultOf<J extends Job> = J extends SessionJob ? SessionResult : ChecksResult;
