import type { JobEvent, TranscriptEntry } from '../protocol/job.ts';
import { excerpt, tail } from '../system/text.ts';

const LONGEST_ENTRY = 100_000;
const LONGEST_TRANSCRIPT = 8_000_000;
const KEPT_TAIL = 32_000;

/** Passes a session's transcript on. Of an agent that floods it, it keeps the beginning and the end. */
export class Transcript {
  readonly #emit: (event: JobEvent) => void;
  #length = 0;
  #overflow = '';

  constructor(emit: (event: JobEvent) => void) {
    this.#emit = emit;
  }

  record(entry: TranscriptEntry): void {
    if (this.#length > LONGEST_TRANSCRIPT) {
      this.#overflow = tail(this.#overflow + entry.text, KEPT_TAIL);
      return;
    }
    const text = excerpt(entry.text, LONGEST_ENTRY);
    this.#length += text.length + 50;
    this.#emit({ type: 'transcript', entry: { ...entry, text } });
  }

  close(): void {
    if (!this.#overflow) return;
    this.#emit({ type: 'transcript', entry: { kind: 'pawl', text: 'The transcript grew too long. This is its end.' } });
    this.#emit({ type: 'transcript', entry: { kind: 'output', text: this.#overflow } });
  }
}
