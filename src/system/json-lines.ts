import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';

export function sendLine(stream: Writable, value: unknown): void {
  stream.write(`${JSON.stringify(value)}\n`);
}

/** Nothing if it is not JSON, such as the torn line that a writer leaves when it is killed. */
export function parseJson<T>(text: string): T | undefined {
  try {
    return (JSON.parse(text) as T | null) ?? undefined;
  } catch {
    return undefined;
  }
}

export function onLines<T>(stream: Readable, handle: (value: T) => void): void {
  createInterface({ input: stream })
    .on('error', () => {})
    .on('line', (line) => {
      const value = parseJson<T>(line);
      if (value !== undefined) handle(value);
    });
}
