import { spawn, type ChildProcess } from 'node:child_process';
import { constants } from 'node:os';
import { excerpt, plain } from '../text.ts';

const KEPT_OUTPUT = 8000;
/** How long to wait for the last output when something that the program left behind holds its pipes open. */
const DRAIN_MS = 50;

export interface ChildOptions {
  cwd: string;
  env: Record<string, string>;
  input?: string | Promise<string>;
  signal?: AbortSignal;
  onOutput?: (text: string) => void;
  /** Opens descriptor 3 as a channel that the program's own children do not share. */
  channel?: boolean;
}

export interface Child {
  process: ChildProcess;
  /** The status as a shell reports it. Never waits for end of file. */
  exited: Promise<number>;
  /** The start and the end of what it printed. */
  output(): string;
  /** Kills its whole process group. */
  kill: () => void;
}

/** Starts a program that cannot be trusted to exit, to be quiet, or to clean up after itself. */
export function start(command: string, args: string[], options: ChildOptions): Child {
  const { cwd, env, input, signal, onOutput, channel } = options;
  const child = spawn(command, args, {
    cwd,
    env,
    detached: true,
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe', channel ? 'pipe' : 'ignore'],
  });
  void Promise.resolve(input).then((text) => child.stdin?.on('error', () => {}).end(text));

  let output = '';
  const collect = (text: string): void => {
    output = excerpt(output + text, KEPT_OUTPUT);
    onOutput?.(text);
  };
  child.stdout?.setEncoding('utf8').on('data', collect);
  child.stderr?.setEncoding('utf8').on('data', collect);

  const kill = (): void => {
    if (child.pid) killQuietly(-child.pid);
  };
  if (signal?.aborted) kill();
  signal?.addEventListener('abort', kill);

  const exited = new Promise<number>((resolve) => {
    child.on('error', (error) => (collect(error.message), resolve(127)));
    child.on('exit', (code, cause) => {
      const status = code ?? 128 + constants.signals[cause!];
      const drained = setTimeout(() => setImmediate(resolve, status), DRAIN_MS);
      child.on('close', () => (clearTimeout(drained), resolve(status)));
    });
  }).finally(() => signal?.removeEventListener('abort', kill));

  return { process: child, exited, output: () => plain(output).trim(), kill };
}

/** A process that is already gone needs no killing. */
export function killQuietly(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {}
}
