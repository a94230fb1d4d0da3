/** Reading a transcript, in the terminal or in a browser. */
import type { TranscriptEntry } from '../../protocol/job.ts';

export const NO_TRANSCRIPT = 'Its transcript is not recorded here.';

export interface ReadEntry extends TranscriptEntry {
  /** For a tool's call. */
  result?: TranscriptEntry;
}

/**
 * Puts each result with its call, since several tools may run at once. A program's output arrives in pieces, which may
 * end within a line or an escape sequence, and is joined. `earlier` is what this returned for the entries so far.
 */
export function readOn(earlier: ReadEntry[], pieces: TranscriptEntry[]): ReadEntry[] {
  const entries = [...earlier];
  for (const piece of pieces) {
    const isItsCall = ({ kind, call, result }: ReadEntry): boolean => kind === 'tool' && call === piece.call && !result;
    const at = piece.kind === 'result' && piece.call ? entries.findLastIndex(isItsCall) : -1;
    const goesOn = piece.kind === 'output' && entries.at(-1)?.kind === 'output';
    if (at >= 0) entries[at] = { ...entries[at]!, result: piece };
    else entries.push(goesOn ? { ...piece, text: entries.pop()!.text + piece.text } : piece);
  }
  return entries;
}
