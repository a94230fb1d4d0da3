import { randomUUID } from 'node:crypto';
import { createServer, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Answer, Reply, SessionRequest } from '../../protocol/attached.ts';
import type { Ending } from '../../protocol/job.ts';
import { messageOf } from '../../system/errors.ts';
import { parseJson, sendLine } from '../../system/json-lines.ts';
import { listen } from '../../system/sockets.ts';
import { shellWord } from '../../system/text.ts';
import type { Agent } from '../agent.ts';
import { execute } from './exec.ts';
import { attachedPrompt } from './prompt.ts';
import { Toolbox } from './toolbox.ts';

/** The person's own agent, which stands outside the sandbox and asks for everything that happens inside it. */
export const attachedAgent: Agent = async (session) => {
  const { key, socket, offer, begin } = session.attachment!;
  const toolbox = await Toolbox.open(session);
  const prompt = attachedPrompt(session, toolbox.describe());
  let isTaken = false;
  let ending: Ending | undefined;
  let running = 0;

  const asTool = async (tool: string, input: object, run: () => Promise<Answer>): Promise<Answer> => {
    const call = randomUUID();
    session.record({ kind: 'tool', call, tool, text: JSON.stringify(input) });
    session.alive(++running);
    const answer = await run().finally(() => session.alive(--running));
    session.record({ kind: 'result', call, text: answer.text, failed: Boolean(answer.status) || undefined });
    return { ...answer, notes: session.takeNotes() };
  };

  const answer = async (request: SessionRequest, lines: AsyncIterable<string>, client: Socket): Promise<Answer> => {
    if (ending || session.signal.aborted) throw new Error('It has ended.');
    if (isTaken === (request.type === 'take')) throw new Error(isTaken ? 'It is taken.' : 'Nobody has taken it.');
    session.alive();
    switch (request.type) {
      case 'take':
        isTaken = true;
        begin(prompt);
        return say(prompt);
      case 'prompt':
        return say(prompt);
      case 'tools':
        return say(toolbox.describe());
      case 'tool':
        return asTool(request.name, request.input, () => toolbox.call(request.name, request.input));
      case 'exec': {
        const command = request.command.map(shellWord).join(' ');
        return asTool('exec', { command }, () => execute(session, request, lines, client));
      }
      case 'done':
        ending = { kind: 'finished' };
        return say('');
      case 'give-back':
        ending = { kind: 'abandoned', detail: 'The attached agent gave it back.' };
        return say('');
    }
  };

  return new Promise((resolve, reject) => {
    const serve = async (client: Socket): Promise<void> => {
      const lines = createInterface({ input: client })
        .on('error', () => {})
        [Symbol.asyncIterator]();
      const request = parseJson<SessionRequest & { key: string }>((await lines.next()).value as string);
      if (request?.key !== key) return void client.destroy();
      sendLine(client, await answer(request, lines, client).catch(refusal));
      client.end(() => ending && resolve(ending));
    };
    const server = createServer((client) => void serve(client.on('error', () => {})).catch(() => client.destroy()));
    session.signal.addEventListener('abort', () => resolve({ kind: 'interrupted' }));
    if (session.signal.aborted) resolve({ kind: 'interrupted' });
    else listen(server, { path: socket }).then(offer, reject);
  });
};

function say(text: string): Answer {
  return { type: 'answer', text };
}

function refusal(error: unknown): Reply {
  return { type: 'refusal', text: messageOf(error) };
}
