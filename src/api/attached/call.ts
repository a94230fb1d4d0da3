import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { Transform, type Readable } from 'node:stream';
import type { Input, Offer, Output, Reply, SessionRequest } from '../../protocol/attached.ts';
import { parseJson, sendLine } from '../../system/json-lines.ts';

export interface Streams {
  stdin?: Readable;
  /** The command is held up until this resolves. */
  onOutput?: (stream: Output['type'], bytes: Buffer) => unknown;
  signal?: AbortSignal;
}

/** One request to a session's worker. Nothing if the worker is gone. */
export async function call(
  { socket, key }: Offer,
  request: SessionRequest,
  { stdin, onOutput, signal }: Streams = {},
): Promise<Exclude<Reply, Output> | undefined> {
  const worker = connect({ path: socket, signal }).on('error', () => {});
  sendLine(worker, { ...request, key });
  const input = asInput().on('error', () => {});
  input.pipe(worker, { end: false });
  if (stdin) stdin.pipe(input);
  else input.end();
  try {
    for await (const line of createInterface({ input: worker })) {
      const reply = parseJson<Reply>(line);
      if (reply && !('base64' in reply)) return reply;
      if (reply) await onOutput?.(reply.type, Buffer.from(reply.base64, 'base64'));
    }
  } catch {
    signal?.throwIfAborted();
  } finally {
    stdin?.unpipe(input);
    worker.destroy();
  }
  return undefined;
}

function asInput(): Transform {
  const line = (input: Input): string => `${JSON.stringify(input)}\n`;
  return new Transform({
    transform: (bytes: Buffer, _, done) => done(null, line({ base64: bytes.toString('base64') })),
    flush: (done) => done(null, line({})),
  });
}
