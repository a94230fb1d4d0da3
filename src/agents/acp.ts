import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import {
  client,
  methods,
  ndJsonStream,
  PROTOCOL_VERSION,
  type ActiveSession,
  type ClientContext,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type StopReason,
} from '@agentclientprotocol/sdk';
import { version } from '../package.ts';
import type { Ending } from '../protocol/job.ts';
import { killQuietly } from '../system/child.ts';
import { messageOf } from '../system/errors.ts';
import { plain, tail } from '../system/text.ts';
import { Progress } from './acp-progress.ts';
import { HAND_OVER, type Agent, type Session } from './agent.ts';
import { configure } from './programs.ts';

/** A program that fails may close its connection before it has said why. */
const LAST_WORDS_MS = 300;

/** Any program that speaks the Agent Client Protocol on its standard streams. */
export const acpAgent: Agent = async (session) => {
  const launch = await configure(session);
  const program = spawn('bash', ['-c', session.agent.command!], {
    cwd: session.workspace,
    env: { ...session.env, ...launch.env },
    detached: true,
  });
  let stderr = '';
  program.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = tail(stderr + text, 2000)));
  const exited = once(program, 'exit').then(([status, signal]) => {
    throw new Error(`It exited with ${signal ?? `status ${status}`}.`);
  });

  let opened = false;
  const conversation = client({ name: 'pawl' })
    .onRequest(methods.client.session.requestPermission, ({ params }) => allow(params))
    .connectWith(ndJsonStream(Writable.toWeb(program.stdin), Readable.toWeb(program.stdout)), async (agent) => {
      const chat = await open(agent, session, launch.hasServers ? {} : session.servers);
      const cancel = (): void => {
        agent.notify(methods.agent.session.cancel, { sessionId: chat.sessionId }).catch(() => {});
      };
      session.signal.addEventListener('abort', cancel);
      // The protocol has no way to speak during a turn, so the turn is cut short to ask for the hand-over.
      const progress = new Progress(session, cancel);
      await launch.watchUsage?.((usage) => progress.noteUsage(usage));
      opened = true;
      return converse(chat, progress, session);
    });
  try {
    return await Promise.race([conversation, exited]);
  } catch (error) {
    await finished(program.stderr, { signal: AbortSignal.timeout(LAST_WORDS_MS) }).catch(() => {});
    const detail = `${messageOf(error)}\n${plain(stderr)}`.trim();
    // What goes wrong before there is a prompt is in the program's set-up, and no further attempt would fare better.
    return opened
      ? { kind: 'crashed', detail }
      : { kind: 'unable', detail: `The agent \`${session.agent.command}\` cannot start: ${detail}`, lasting: true };
  } finally {
    killQuietly(-program.pid!);
  }
};

/** The sandbox is the guard. */
function allow({ options }: RequestPermissionRequest): RequestPermissionResponse {
  const option =
    options.find(({ kind }) => kind === 'allow_once') ?? options.find(({ kind }) => kind === 'allow_always');
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}

async function open(agent: ClientContext, session: Session, servers: Session['servers']): Promise<ActiveSession> {
  const { agentCapabilities } = await agent.request(methods.agent.initialize, {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: { _meta: { terminal_output: true } },
    clientInfo: { name: 'pawl', version: version() },
  });
  session.alive();
  const mcpServers = Object.entries(servers).map(([name, server]) => ({ name, ...server, env: [] }));
  const chat = await agent.buildSession({ cwd: session.workspace, mcpServers }).start();
  const { sessionId } = chat;

  // An agent would otherwise pay another model, which the key may not cover, to think of a title.
  if (agentCapabilities?.sessionCapabilities?.title) {
    await agent.request(methods.agent.session.setTitle, { sessionId, title: 'Pawl' });
  }
  const { name, model } = session.agent;
  const choice = chat.newSessionResponse.configOptions?.find(({ category }) => category === 'model');
  if (name === 'acp' && model && choice) {
    await agent.request(methods.agent.session.setConfigOption, { sessionId, configId: choice.id, value: model });
  }
  return chat;
}

async function converse(chat: ActiveSession, progress: Progress, session: Session): Promise<Ending> {
  const stop = await takeTurn(chat, session.prompt, progress);
  if (stop === 'cancelled' && progress.nearlyFull && !session.signal.aborted) {
    session.record({ kind: 'pawl', text: HAND_OVER });
    await takeTurn(chat, HAND_OVER, progress);
    return { kind: 'context-full' };
  }
  if (stop === 'end_turn') return { kind: 'finished' };
  if (stop === 'max_tokens' || stop === 'max_turn_requests') return { kind: 'context-full' };
  return { kind: 'crashed', detail: `The agent ended its turn with "${stop}".` };
}

async function takeTurn(chat: ActiveSession, prompt: string, progress: Progress): Promise<StopReason> {
  // A failure also reaches `nextUpdate`, after the updates that came before it.
  chat.prompt(prompt).catch(() => {});
  try {
    for (;;) {
      const message = await chat.nextUpdate();
      if (message.kind === 'stop') return message.stopReason;
      progress.note(message.update);
    }
  } finally {
    progress.flush();
  }
}
