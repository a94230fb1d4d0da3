import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';

export function sendLine(stream: Writable, value: unknown): void {
  stream.write(`${JSON.stringify(value)}\n`);
}

/** Nothing for a torn line, which is what a writer leaves when it is killed. */
export function parseLine<T>(line: string): T | undefined {
  try {
    return (JSON.parse(line) as T | null) ?? undefined;
  } catch {
    return undefined;
  }
}

export function onLines<T>(stream: Readable, handle: (value: T) => void): void {
  createInterface({ input: stream })
    .on('error', () => {})
    .on('line', (line) => {
      const value = parseLine<T>(line);
      if (value !== undefined) handle(value);
    });
}
