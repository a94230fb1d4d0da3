import { setTimeout as sleep } from 'node:timers/promises';
import type { Ending, SessionJob } from '../protocol/job.ts';
import { formatDuration } from '../system/duration.ts';
import { findProcesses, processorTime } from '../system/processes.ts';
import type { Workspace } from './workspace.ts';

const TICK_MS = 250;
/** An agent with a protocol greets at once. One that does not is waiting for something that will never come. */
const FIRST_SIGN_MS = 120_000;
/** Long enough for an agent that was asked to stop to say what it spent. */
const GRACE_MS = 3000;
/** Hundredths of a second of processor time that count as work. */
const BUSY_TICKS = 5;
const LOOKS_FOR_EDITS = 10;

/** Where work shows that an agent does not tell of: in the processes that have the `mark`, or in the files. */
interface Traces {
  mark: string;
  workspace: Workspace;
}

/** A session's time-outs, the same for every agent. It counts ticks, so a laptop's sleep is not held against it. */
export class Watchdog {
  readonly #job: SessionJob;
  readonly #traces: Traces;
  readonly #stop = new AbortController();
  readonly #stopped: Promise<unknown>;
  #elapsed = 0;
  #lastSign?: number;
  #runningTools = 0;
  #processorTime = 0;
  #timer?: NodeJS.Timeout;

  constructor(job: SessionJob, interruption: AbortSignal, traces: Traces) {
    this.#job = job;
    this.#traces = traces;
    this.#stopped = new Promise((resolve) => this.signal.addEventListener('abort', resolve));
    if (interruption.aborted) this.#end({ kind: 'interrupted' });
    interruption.addEventListener('abort', () => this.#end({ kind: 'interrupted' }));
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  alive(runningTools = this.#runningTools): void {
    this.#lastSign = this.#elapsed;
    this.#runningTools = runningTools;
  }

  start(): void {
    this.#timer = setInterval(() => this.#tick(), TICK_MS);
    if (this.#job.agent.name === 'attached') void this.#watchEdits();
  }

  async oversee(conversation: Promise<Ending>): Promise<Ending> {
    const ending = await Promise.race([conversation, this.#stopped.then(() => sleep(GRACE_MS))]);
    clearInterval(this.#timer);
    return this.signal.aborted ? (this.signal.reason as Ending) : ending!;
  }

  #tick(): void {
    const { sessionTimeout, idleTimeout, agent } = this.#job;
    this.#elapsed += TICK_MS;
    // Pawl cannot tell an attached agent that hangs from one that waits for the person, and pays for neither.
    const kind = agent.name === 'attached' ? 'abandoned' : 'timed-out';
    if (this.#elapsed >= sessionTimeout)
      return this.#end({ kind, detail: `The session took longer than ${formatDuration(sessionTimeout)}.` });
    const opaque = agent.name === 'command';
    const patience = this.#lastSign === undefined && !opaque ? Math.min(idleTimeout, FIRST_SIGN_MS) : idleTimeout;
    if (this.#runningTools > 0 || this.#elapsed - (this.#lastSign ?? 0) < patience) return;
    if (opaque && this.#isComputing()) return this.alive();
    this.#end({ kind, detail: `The agent did nothing for ${formatDuration(patience)}.` });
  }

  /** A plain command does not say when it runs a tool, but a silent build still shows in the processor's books. */
  #isComputing(): boolean {
    const before = this.#processorTime;
    this.#processorTime = processorTime(findProcesses(this.#traces.mark));
    return Math.abs(this.#processorTime - before) > BUSY_TICKS;
  }

  /** An attached agent edits files with tools of its own. */
  async #watchEdits(): Promise<void> {
    const look = (): Promise<string> => this.#traces.workspace.edits().catch(() => '');
    for (let seen = await look(); !this.signal.aborted;) {
      await sleep(this.#job.idleTimeout / LOOKS_FOR_EDITS);
      if (seen !== (seen = await look())) this.alive();
    }
  }

  #end(ending: Ending): void {
    this.#stop.abort(ending);
  }
}
