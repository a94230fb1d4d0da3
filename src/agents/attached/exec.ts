import { once } from 'node:events';
import type { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import type { Answer, Input, Output } from '../../protocol/attached.ts';
import { startPiped } from '../../system/child.ts';
import { parseJson, sendLine } from '../../system/json-lines.ts';
import type { Session } from '../agent.ts';

/** Runs a command as a hosted agent's shell would. It ends with its caller, and what it leaves running, with the job. */
export async function execute(
  { env, workspace }: Session,
  { command, cwd = workspace }: { command: string[]; cwd?: string },
  lines: AsyncIterable<string>,
  client: Socket,
): Promise<Answer> {
  const { stdin, stdout, stderr, ...child } = startPiped(['-c', 'exec -- "$@"', 'pawl', ...command], { cwd, env });
  client.once('close', child.kill);
  feed(lines, stdin).catch(() => {});

  // A slow reader holds the command up. Once that has exited, no more is left than a pipe holds.
  const resume = (): void => [stdout, stderr].forEach((stream) => stream.resume());
  let hasExited = false;
  child.process.on('exit', () => ((hasExited = true), resume()));
  client.on('drain', resume);
  for (const [type, stream] of [['stdout', stdout] as const, ['stderr', stderr] as const]) {
    stream.on('data', (bytes: Buffer) => {
      if (client.writable) sendLine(client, { type, base64: bytes.toString('base64') } satisfies Output);
      if (client.writableNeedDrain && !hasExited) stream.pause();
    });
  }

  const status = await child.exited;
  client.off('close', child.kill);
  stdin.destroy();
  return { type: 'answer', status, text: `${child.output()}${status === 0 ? '' : `\nExit status ${status}`}`.trim() };
}

async function feed(lines: AsyncIterable<string>, stdin: Writable): Promise<void> {
  stdin.on('error', () => {});
  for await (const line of lines) {
    const { base64 } = parseJson<Input>(line) ?? {};
    if (base64 === undefined) break;
    if (!stdin.write(base64, 'base64')) await once(stdin, 'drain');
  }
  stdin.end();
}
