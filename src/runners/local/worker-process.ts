import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { HEARTBEAT_MS, type FromWorker, type ToWorker } from '../../protocol/messages.ts';
import { killQuietly } from '../../system/child.ts';
import { onLines, sendLine } from '../../system/json-lines.ts';
import { endProcesses } from '../../system/processes.ts';
import { tail } from '../../system/text.ts';
import type { Watcher } from '../runner.ts';

/** Missed heartbeats before a worker counts as frozen. They are counted, not timed, in case the machine sleeps. */
const SILENT_BEATS = 45;
const INTERRUPT_GRACE_MS = 5000;
const LINGER_MS = 200;

export class WorkerProcess {
  /** It got as far as running Pawl's code, so the sandbox itself works. */
  greeted = false;
  stderr = '';
  /** Resolves when its sandbox has gone too. */
  readonly closed: Promise<void>;
  /** Marks every process that descends from it. */
  readonly #id = randomUUID();
  readonly #process: ChildProcessWithoutNullStreams;
  #onMessage?: (message: FromWorker) => void;

  constructor(command: string, cwd: string, env: Record<string, string>) {
    // In a group of its own, so that Ctrl-C reaches only the coordinator, which then saves the attempt.
    this.#process = spawn('bash', ['--norc', '-c', command], {
      cwd,
      env: { ...env, PAWL_WORKER: this.#id },
      detached: true,
    });
    this.#process.stdin.on('error', () => {});
    this.#process.stderr
      .setEncoding('utf8')
      .on('data', (text: string) => (this.stderr = tail(this.stderr + text, 2000)));
    // A sandbox that is killed while it is still being set up misses its parent's death, and has to be found.
    this.#process.on('exit', () => {
      const sweep = setTimeout(() => void this.sweep(), LINGER_MS);
      this.#process.on('close', () => clearTimeout(sweep));
    });
    this.closed = new Promise((resolve) => {
      this.#process.on('close', () => resolve()).on('error', (error) => ((this.stderr = error.message), resolve()));
    });
    onLines<FromWorker>(this.#process.stdout, (message) => {
      this.greeted = true;
      this.#onMessage?.(message);
    });
  }

  /** Resolves when the worker has ended, with or without having sent a result. */
  async carryOut(job: ToWorker, { signal, notes }: Watcher, onMessage: (message: FromWorker) => void): Promise<void> {
    let silentBeats = 0;
    const pulse = setInterval(() => ++silentBeats > SILENT_BEATS && void this.kill(), HEARTBEAT_MS);
    this.#onMessage = (message) => {
      silentBeats = 0;
      onMessage(message);
    };
    let grace: NodeJS.Timeout | undefined;
    const interrupt = (): void => {
      sendLine(this.#process.stdin, { type: 'interrupt' } satisfies ToWorker);
      grace = setTimeout(() => void this.kill(), INTERRUPT_GRACE_MS);
    };
    sendLine(this.#process.stdin, job);
    notes?.on('data', (text: string) => sendLine(this.#process.stdin, { type: 'note', text } satisfies ToWorker));
    if (signal.aborted) interrupt();
    else signal.addEventListener('abort', interrupt);

    await this.closed;
    signal.removeEventListener('abort', interrupt);
    clearInterval(pulse);
    clearTimeout(grace);
  }

  sweep(): Promise<void> {
    return endProcesses(`PAWL_WORKER=${this.#id}`);
  }

  kill(): Promise<void> {
    const { pid, exitCode, signalCode } = this.#process;
    if (pid && exitCode === null && signalCode === null) killQuietly(-pid);
    this.#process.stdin.end();
    return this.closed;
  }
}
