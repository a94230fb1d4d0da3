import type { AgentChoice } from '../protocol/agents.ts';
import type { Attachment } from '../protocol/attached.ts';
import type { Ending, TranscriptEntry } from '../protocol/job.ts';
import type { Figure } from '../protocol/messages.ts';

/** Everything that an agent is given. Time-outs, budgets and ending its processes are not its job. */
export interface Session {
  agent: AgentChoice;
  prompt: string;
  /** The checkout, and the project's folder in it. */
  root: string;
  workspace: string;
  /** The whole environment of the agent's shell. Its `HOME` lasts for this session only. */
  env: Record<string, string>;
  /** The way to the model: its URL, and a stand-in for the key, under the names that the provider's clients read. */
  modelEnv: Record<string, string>;
  /** MCP servers on stdio: the browser and Pawl's tools. */
  servers: Record<string, { command: string; args: string[] }>;
  /** Where the browser's tools leave the files that their answers name. */
  browserFolder: string;
  /** Tokens of context at which it is told to hand over. Each turn pays to read them all again. */
  handOverAt: number;
  /** Asks the agent to stop now. */
  signal: AbortSignal;
  record: (entry: TranscriptEntry) => void;
  /** Passes on the agent's own figure for the session so far, which counts where the relay knows no price. */
  spent: (figure: Figure) => void;
  /** Tells the idle guard that the agent is alive, and how many of its tools are running. */
  alive: (runningTools?: number) => void;
  /** The person's notes since the last call, for an agent that can be told them between its tools. */
  takeNotes: () => string | undefined;
  /** An attached agent's session is first on `offer`. It will `begin`, and its clock with it, when it is taken. */
  attachment?: Attachment & { offer: () => void; begin: (prompt: string) => void };
}

/** Translates between one kind of agent program and Pawl. An exception counts as a crash. */
export type Agent = (session: Session) => Promise<Ending>;

/** Agents' own time-outs are too short for a cold install, a large build or a run of every check. */
export const COMMAND_MS = 10 * 60_000;
export const LONGEST_TOOL_MS = 60 * 60_000;

/** Whether to hand over, with `used` tokens in a context that holds `size`. */
export function isNearlyFull({ handOverAt }: Session, used: number, size: number): boolean {
  return used >= Math.min(handOverAt, 0.8 * size || Infinity);
}

export const HAND_OVER =
  'Your context is nearly full. Stop now: append to claude-progress.txt what is done and what comes next, ' +
  'report `unfinished` with the same, and end your turn. A fresh session will go on from your files.';
