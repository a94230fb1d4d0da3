/**
 * The seam between the coordinator and its workers. A job is plain JSON: a commit, plus a session or checks
 * to run. A worker answers with events and then one result. Expected failures are results, never exceptions.
 */
import type { AgentChoice } from './agents.ts';
import type { Case } from './cases.ts';
import type { Tool } from './tools.ts';

/** Settings, events and jobs name a role. What it is told and may do is in `roles/roles.ts`. */
export const ROLES = ['initializer', 'coder', 'tester', 'reviewer', 'tidier'] as const;

export type Role = (typeof ROLES)[number];

export type Job = SessionJob | ChecksJob;

interface AnyJob {
  id: string;
  /** What the workspace holds when the job starts. */
  commit: string;
  /** The project's, in a monorepo. The job runs there, and its other paths start there. */
  folder: string;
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
  /** Further variables for the agent, such as `PAWL_DISPUTED`. */
  variables: Record<string, string>;
  /** The checks that a tester is to write or change. */
  subjects: Subject[];
  /** What a tester had written when it was cut short. The next one finds it in place, as its own. */
  begun?: HandedFile[];
  prompt: string;
  tools: Tool[];
  /** The person's own MCP servers, by name. */
  servers: Record<string, { command: string; args: string[]; env: Record<string, string> }>;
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
  /** In tokens of context. */
  handOverAt: number;
  sessionTimeout: number;
  idleTimeout: number;
}

export interface HandedFile {
  path: string;
  mode: number;
  base64: string;
}

/** What `run_checks` needs to tell a tester how a check will be judged. */
export interface Subject {
  /** The feature's id. */
  id: string;
  criteria?: Check['criteria'];
  /** The tree on which the check must fail. */
  without?: Testbed;
}

export interface Testbed {
  commit: string;
  /**
   * The parent of `commit`, to which the workspace changes once the app is ready. Tests arrive this way, since a build
   * that compiles them would fail on a tree that they were not written for.
   */
  afterStart?: string;
  /** It has none of the project's code, and a blank page stands in for the app. */
  blank?: boolean;
}

export interface ChecksJob extends AnyJob, Pick<Testbed, 'afterStart'> {
  kind: 'checks';
  /** The branch's tip. Dependencies that a commit outside its history installed are not trusted. */
  branch: string;
  /** The candidates' commits that `commit` adds to the branch. What they installed in an earlier job may be kept. */
  works?: string[];
  /** The dependencies must be as an install from nothing left them. */
  pristine?: boolean;
  /** In the order to run them. */
  checks: Check[];
  /** One of `checks` that has wobbled. The job then only finds out when it fails. */
  inquiry?: string;
  /**
   * With `fail`, a blank page stands in for a server that `init.sh` does not start. With `fail-blank`, the commit holds
   * nothing but checks, so the blank page is all there is.
   */
  expect: 'pass' | 'fail' | 'fail-blank';
  /** Stop at the first failure that a second run confirms. */
  failFast: boolean;
  /** Checks at once. Without it, the worker goes by its cores. */
  width?: number;
}

export interface Check {
  file: string;
  /** Runs alone on a fresh app that must fail too, before a failure counts. */
  retries: number;
  /** Runs before the others, which then get a fresh app, and leaves a screenshot. */
  first?: boolean;
  /** It is likelier to fail than the rest, and so keeps its place before the longest. */
  likely?: boolean;
  /** A tester is going to look at it, so it is not run again once another failure is certain. */
  disputable?: boolean;
  /** Must pass twice in a row on one app. */
  twice?: boolean;
  /** Runs after the others, so that none of them can lean on its data. */
  last?: boolean;
  /** Gets a fresh app to itself. */
  alone?: boolean;
  /** For a tester's check: the criteria that each need a case by name. */
  criteria?: number[];
}

export type JobEvent =
  | { type: 'assigned'; machine: string }
  /** An attached agent may take it, by this name. */
  | { type: 'offered'; session: string }
  | { type: 'agent-started' }
  | { type: 'transcript'; entry: TranscriptEntry }
  | ({ type: 'cost' } & Cost)
  | { type: 'features'; features: { id: string; title: string }[] }
  | { type: 'phase'; phase: 'installing' | 'starting' | 'checking' }
  | { type: 'checked'; file: string; passed: boolean }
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
  /** A tool's call and its result have the same. */
  call?: string;
  failed?: boolean;
}

export const REPORT_KINDS = ['question', 'dispute', 'unfinished', 'already-works', 'accept'] as const;

export interface Report {
  kind: (typeof REPORT_KINDS)[number];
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
  /** An attached agent took it, and did not end it. */
  | { kind: 'abandoned'; detail: string }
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
  /** `invalid` is a check that could prove nothing: it is malformed or skipped, or leaves a criterion out. */
  status: 'passed' | 'failed' | 'invalid';
  /** For a pass with a wobble: `collides` passes only alone, `flaky` failed even alone, and with `died` the app did. */
  quirk?: 'collides' | 'flaky' | 'died';
  /** A case that is missing was never reached. */
  cases: Case[];
  /** The check asks to run alone. */
  asksAlone?: boolean;
  findings?: Findings;
  output: string;
  ms: number;
  /** Its share of the time for which the machine's processors were busy meanwhile, if it ran in a crowd. */
  processorMs?: number;
  /** Names of the files sent as `evidence` events. */
  evidence: string[];
  /** Criteria that no script can judge, each with the tester's verdict. */
  judged: string[];
}

/** When a check fails on one tree. Each series of runs stops at its second failure. */
export interface Findings {
  /** Failures in a series on one app. */
  repeated: number;
  /** Failures in a series in which each run has a fresh app. It is made only if there were any in the first. */
  fresh: number;
  /** It passes by itself, and fails after or beside the other checks. */
  crowded: boolean;
  /** The one check that is enough for that. */
  disturber?: string;
  /** The app exited. */
  died: boolean;
}

export interface AppFailed {
  kind: 'app-failed';
  detail: string;
  /** What the job did not have, that `init.sh` has when it is run by hand. Each says how to hand it over. */
  lacks?: string[];
}

export type ChecksResult =
  /** Checks without a result were not run, because the job failed fast. */
  { kind: 'ran'; results: CheckResult[] } | AppFailed | { kind: 'interrupted' } | Unable;

/** A result that says something about the commit. */
export type CheckedResult = Extract<ChecksResult, { kind: 'ran' | 'app-failed' }>;

export type ResultOf<J extends Job> = J extends SessionJob ? SessionResult : ChecksResult;
