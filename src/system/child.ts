import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants as files, mkdirSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { excerpt, plain } from './text.ts';

const KEPT_OUTPUT = 8000;
/** Tools pad their tables to the longest line, which would fill an excerpt with spaces. */
const PADDING = /(?<=\S) {40,}/g;
/** How long to wait for the last output when something that the program left behind holds its pipes open. */
const DRAIN_MS = 50;

type Pipe = [read: number, write: number];

export interface ChildOptions {
  cwd: string;
  env: Record<string, string>;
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
  const { cwd, env, channel } = options;
  const child = spawn(command, args, {
    cwd,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', channel ? 'pipe' : 'ignore'],
  });
  return oversee(child, [child.stdout!, child.stderr!], options);
}

/**
 * The same for bash. Scripts open /dev/stdin and /dev/stderr by name, which fails on the sockets that Node calls pipes,
 * so these get a file and a real pipe.
 */
export function startBash(args: string[], options: ChildOptions & { input?: string }): Child {
  const { cwd, env, input = '', channel } = options;
  const [stdin, [output, stdout]] = inPassingFolder(env, (folder) => {
    writeFileSync(join(folder, 'input'), input);
    return [openSync(join(folder, 'input'), 'r'), makePipes(folder, ['output'], env)[0]!];
  });
  const child = spawn('bash', args, {
    cwd,
    env,
    detached: true,
    stdio: [stdin, stdout, stdout, channel ? 'pipe' : 'ignore'],
  });
  [stdin, stdout].forEach((fd) => closeSync(fd));
  return oversee(child, [readerOf(output)], options);
}

/** The same with three pipes, for a caller that passes their bytes on. */
export function startPiped(
  args: string[],
  options: ChildOptions,
): Child & { stdin: Writable; stdout: Readable; stderr: Readable } {
  const { cwd, env } = options;
  const pipes = inPassingFolder(env, (folder) => makePipes(folder, ['input', 'output', 'errors'], env));
  const [input, output, errors] = pipes as [Pipe, Pipe, Pipe];
  const theirs = [input[0], output[1], errors[1]];
  const child = spawn('bash', args, { cwd, env, detached: true, stdio: theirs });
  theirs.forEach((fd) => closeSync(fd));
  const [stdout, stderr] = [readerOf(output[0]), readerOf(errors[0])];
  const stdin = new Socket({ fd: input[1], readable: false });
  return { ...oversee(child, [stdout, stderr], options), stdin, stdout, stderr };
}

/** For files that are needed only until they are open. */
function inPassingFolder<const T>(env: ChildOptions['env'], open: (folder: string) => T): T {
  const temporary = env.TMPDIR ?? tmpdir();
  // A job may have removed it.
  mkdirSync(temporary, { recursive: true });
  const folder = mkdtempSync(join(temporary, 'bash-'));
  const opened = open(folder);
  rmSync(folder, { recursive: true });
  return opened;
}

function makePipes(folder: string, names: string[], env: ChildOptions['env']): Pipe[] {
  const paths = names.map((name) => join(folder, name));
  execFileSync('mkfifo', paths, { env: { PATH: `${env.PATH}:/usr/bin:/bin` } });
  return paths.map((path) => [openSync(path, files.O_RDONLY | files.O_NONBLOCK), openSync(path, 'w')]);
}

function readerOf(fd: number): Readable {
  return new Socket({ fd, writable: false }).unref();
}

function oversee(child: ChildProcess, streams: Readable[], { signal, onOutput }: ChildOptions): Child {
  let output = '';
  const collect = (text: string): void => {
    output = excerpt(output + text, KEPT_OUTPUT);
    onOutput?.(text);
  };
  for (const stream of streams) {
    const decoder = new StringDecoder();
    stream.on('data', (bytes: Buffer) => collect(decoder.write(bytes)));
  }
  const closed = Promise.allSettled(streams.map((stream) => once(stream, 'close')));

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
      void closed.then(() => (clearTimeout(drained), resolve(status)));
    });
  }).finally(() => signal?.removeEventListener('abort', kill));

  return { process: child, exited, output: () => plain(output).replace(PADDING, '  ').trim(), kill };
}

/** A process that is already gone needs no killing. */
export function killQuietly(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {}
}
