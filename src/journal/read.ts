import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { JOURNAL_FORMAT, type PawlEvent } from '../model/events.ts';
import type { TranscriptEntry } from '../protocol/job.ts';
import { UserError } from '../system/errors.ts';
import { parseJson } from '../system/json-lines.ts';

const CHUNK = 1 << 20;
const NEWLINE = 10;

export function journalFile(folder: string): string {
  return join(folder, 'journal.jsonl');
}

export function transcriptFile(folder: string, step: string): string {
  return join(folder, 'transcripts', `${step}.jsonl`);
}

export function evidenceFolder(folder: string): string {
  return join(folder, 'evidence');
}

/** Hands over each event from the byte `offset` on, and returns the offset to go on from later. */
export function readEvents(folder: string, handle: (event: PawlEvent) => void, offset = 0): number {
  return readLines<PawlEvent>(journalFile(folder), offset, (event) => {
    if (event.type === 'run-started' && event.format > JOURNAL_FORMAT) {
      throw new UserError(
        `This project's journal was written by Pawl ${event.version}, which is newer.`,
        'Upgrade Pawl.',
      );
    }
    if (event.type) handle(event);
  });
}

export function readTranscript(
  folder: string,
  step: string,
  handle: (entry: TranscriptEntry) => void,
  offset = 0,
): number {
  return readLines(transcriptFile(folder, step), offset, handle);
}

/** In chunks, so that memory does not grow with the file. A last line with no end is not yet written, or was torn. */
function readLines<T>(file: string, offset: number, handle: (value: T) => void): number {
  if (!existsSync(file)) return offset;
  const fd = openSync(file, 'r');
  try {
    for (let buffer = Buffer.allocUnsafe(CHUNK); ;) {
      const size = readSync(fd, buffer, 0, buffer.length, offset);
      const end = buffer.subarray(0, size).lastIndexOf(NEWLINE) + 1;
      if (end === 0 && size < buffer.length) return offset;
      if (end === 0) buffer = Buffer.allocUnsafe(buffer.length * 2);
      for (const line of end === 0 ? [] : buffer.toString('utf8', 0, end - 1).split('\n')) {
        const value = parseJson<T>(line);
        if (value) handle(value);
      }
      offset += end;
    }
  } finally {
    closeSync(fd);
  }
}
