import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Job, JobEvent } from '../../../protocol/job.ts';
import { parseJson } from '../../../system/json-lines.ts';
import { oneLine } from '../../../system/text.ts';
import { STOP_GRACE_MS, type Piece } from '../protocol.ts';
import { endedBy, type Result } from '../results.ts';
import { checksResultSchema, eventSchema, sessionResultSchema } from '../schemas.ts';

/** The largest piece of evidence fits, in base64. */
const LONGEST_LINE = 32_000_000;

const lineSchema = z.union([z.object({ event: eventSchema }), z.object({ saved: z.boolean(), result: z.unknown() })]);

export interface Reply {
  result: Result;
  /** The execution whose tree is on the remote. */
  savedBy?: string;
}

/** A job on the queue, as its run sees it. It turns the pieces that workers send into events and one reply. */
export class Delivery {
  readonly id = randomUUID();
  readonly job: Job;
  /** Nothing if Redis lost the job, or a piece of its answer. */
  readonly reply: Promise<Reply | undefined>;
  readonly dismissed: string[] = [];
  /** Whether its worker should go on. */
  wanted = true;
  /** The one that counts. */
  execution?: string;
  onExecution?: (execution: string) => void;
  readonly #emit: (event: JobEvent) => void;
  #settle!: (reply?: Reply) => void;
  #settled = false;
  #machine = 'a worker';
  #expected = 0;
  #unfinishedLine = '';

  constructor(job: Job, emit: (event: JobEvent) => void) {
    this.job = job;
    this.#emit = emit;
    this.reply = new Promise((resolve) => (this.#settle = (reply) => ((this.#settled = true), resolve(reply))));
  }

  receive({ execution, index, text }: Piece): void {
    if (this.#settled || this.dismissed.includes(execution)) return;
    if (execution !== this.execution) this.#changeOver(execution);
    // A connection that drops sends its last commands again.
    if (index < this.#expected) return;
    if (index > this.#expected++) return this.lose();
    if (this.#unfinishedLine.length > LONGEST_LINE) return this.#reject();

    const lines = text.split('\n');
    lines[0] = this.#unfinishedLine + lines[0];
    this.#unfinishedLine = lines.pop()!;
    for (const line of lines) if (!this.#settled) this.#read(line);
  }

  lose(): void {
    this.#settle();
  }

  /** Redis no longer has the job, so nobody would take it over. A session's worker may still hand in the work so far. */
  orphan(): void {
    this.wanted = false;
    if (this.job.kind === 'session' && this.execution) setTimeout(() => this.lose(), STOP_GRACE_MS).unref();
    else this.lose();
  }

  #changeOver(execution: string): void {
    if (this.execution) this.dismissed.push(this.execution);
    this.execution = execution;
    this.#expected = 0;
    this.#unfinishedLine = '';
    this.onExecution?.(execution);
  }

  #read(text: string): void {
    const line = lineSchema.safeParse(parseJson(text)).data;
    if (!line) return;
    if ('event' in line) {
      if (line.event.type === 'assigned') line.event.machine = this.#machine = oneLine(line.event.machine, 60);
      return this.#emit(line.event);
    }
    const result = (this.job.kind === 'session' ? sessionResultSchema : checksResultSchema).safeParse(line.result).data;
    if (!result || !this.#answersTheJob(result)) return this.#reject();
    const ending = 'ending' in result ? result.ending : result;
    if (ending.kind === 'unable' || ending.kind === 'refused') ending.detail = `On ${this.#machine}: ${ending.detail}`;
    this.#settle({ result, savedBy: line.saved ? this.execution : undefined });
  }

  /** Results are counted to see that every check ran, so each must be for another of the checks that were asked for. */
  #answersTheJob(result: Result): boolean {
    if (this.job.kind !== 'checks' || !('results' in result)) return true;
    const asked = new Set(this.job.checks.map(({ file }) => file));
    return result.results.every(({ file }) => asked.delete(file));
  }

  #reject(): void {
    const detail = `The answer from ${this.#machine} is not one that Pawl can read.`;
    this.#settle({ result: endedBy(this.job.kind, { kind: 'unable', detail, lasting: true }) });
  }
}
