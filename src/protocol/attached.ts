/** How the person's own agent reaches a session: one request to a connection, in JSON lines, straight to its worker. */
import type { Role } from './job.ts';

/** What a worker needs in order to serve an attached agent. */
export interface Attachment {
  session: string;
  /** Each request carries it. No file or variable in a sandbox holds it. */
  key: string;
  socket: string;
}

/** What the runner stores for the person, in a folder that no sandbox sees, for as long as the session lasts. */
export interface Offer extends Attachment {
  role: Role;
  feature?: string;
  /** The checkout, and the project's folder in it. */
  root: string;
  workspace: string;
}

export type SessionRequest =
  | { type: 'take' | 'prompt' | 'tools' | 'done' | 'give-back' }
  | { type: 'tool'; name: string; input: Record<string, unknown> }
  /** Lines of `Input` follow. */
  | { type: 'exec'; command: string[]; cwd?: string };

/** The end of the input has no `base64`. */
export interface Input {
  base64?: string;
}

export interface Output {
  type: 'stdout' | 'stderr';
  base64: string;
}

export interface Answer {
  type: 'answer';
  text: string;
  /** A command's exit status, or 1 for a tool that failed. */
  status?: number;
  /** What the person has said meanwhile. */
  notes?: string;
  images?: { mimeType: string; data: string }[];
}

/** The last is an answer or a refusal. */
export type Reply = Output | Answer | { type: 'refusal'; text: string };
