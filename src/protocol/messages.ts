/** What a runner and its worker process say to each other, as JSON lines on the worker's standard streams. */
import type { Attachment } from './attached.ts';
import type { ChecksResult, HandedFile, Job, JobEvent, SessionResult } from './job.ts';

export const HEARTBEAT_MS = 2000;
/** In a session's scratch folder: a git folder like the workspace's, for the worker's own use. */
export const SPARE_GIT_FOLDER = 'git';
/** In the same folder: a file that is written as the agent starts, to tell its files from those of `init.sh`. */
export const AGENT_MARK = 'agent';

/** The parts of a job that belong to the machine that it runs on. */
export interface Provisions {
  /** The checkout, and the project's folder in it. They differ only in a monorepo. */
  root: string;
  workspace: string;
  /** Outside the workspace, and holds nothing of an earlier job. */
  scratch: string;
  /** As `scratch`, with a path that is short enough for a socket. */
  temporary: string;
  /** Further folders that hold nothing but what the job puts there. */
  privateFolders: string[];
  /** Added to the worker's own environment, for everything that it starts. */
  env: Record<string, string>;
  /** The names of the variables in `env` that are the person's own. */
  handed: string[];
  /** To put in the workspace. */
  files: HandedFile[];
  /** The links on the way to programs, in places that the sandbox has emptied. */
  links: [path: string, target: string][];
  /** Loopback ports to open, each leading to a socket that leads out of the sandbox. */
  routes: { port: number; socket: string }[];
  model?: ModelRoute;
  attachment?: Attachment;
  browser?: string;
}

export interface ModelRoute {
  socket: string;
  urlVariable: string;
  /** The path of the provider's base URL. */
  path: string;
  keyVariable: string;
  /** Stands in for the key, and is worth nothing once the job has ended. */
  token: string;
}

export type ToWorker =
  { type: 'job'; job: Job; provisions: Provisions } | { type: 'note'; text: string } | { type: 'interrupt' };

export type FromWorker =
  | { type: 'heartbeat' }
  | { type: 'event'; event: JobEvent }
  | { type: 'app-started'; fixedPort: boolean }
  /** What the agent itself says that the session has cost. */
  | { type: 'agents-figure'; figure: Figure }
  /** Before a session's agent has done anything. */
  | { type: 'app-failed'; detail: string }
  /** It listens on the attachment's socket. */
  | { type: 'listening' }
  | { type: 'result'; result: SessionResult | ChecksResult };

/** A job in progress, as the parts of a worker see it. */
export interface Assignment<J extends Job = Job> {
  job: J;
  provisions: Provisions;
  /** The environment of everything that the job starts. */
  env: Record<string, string>;
  signal: AbortSignal;
  /** The person's notes that the agent has not been told yet. */
  notes: string[];
  emit: (event: JobEvent) => void;
  send: (message: FromWorker) => void;
}

/** What an agent says that its session has cost, and for how many tokens, if it says that too. */
export interface Figure {
  usd: number;
  tokens?: number;
}
