/** Reading a transcript, in the terminal or in a browser. */
import type { TranscriptEntry } from '../../protocol/job.ts';

/** A program's output arrives in pieces, which may end within a line or an escape sequence. */
export function joinOutput(pieces: TranscriptEntry[]): TranscriptEntry[] {
  const entries: TranscriptEntry[] = [];
  for (const piece of pieces) {
    const goesOn = piece.kind === 'output' && entries.at(-1)?.kind === 'output';
    entries.push(goesOn ? { ...piece, text: entries.pop()!.text + piece.text } : piece);
  }
  return entries;
}
