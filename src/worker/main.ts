/** The worker process. It starts inside a sandbox, waits for one job, carries it out and exits. */
import { setMaxListeners } from 'node:events';
import type { Job } from '../protocol/job.ts';
import {
  HEARTBEAT_MS,
  type Assignment,
  type FromWorker,
  type Provisions,
  type ToWorker,
} from '../protocol/messages.ts';
import { messageOf } from '../system/errors.ts';
import { onLines, sendLine } from '../system/json-lines.ts';
import { runChecksJob } from './checks/job.ts';
import { furnish } from './furnish.ts';
import { proxyVariables } from './proxy.ts';

// Scripts and agents free a port with `pkill node`. Under this name, the worker is not among the victims.
process.title = 'pawl-worker';
// Without a listener, this signal would open a debugger on the worker.
process.on('SIGUSR1', () => {});

// What it prints becomes part of a message for the person, or for a coder.
process.on('uncaughtException', (error) => process.stderr.write(messageOf(error), () => process.exit(1)));

const interruption = new AbortController();
setMaxListeners(0, interruption.signal);
const notes: string[] = [];
let working = false;

process.stdout.on('error', () => interruption.abort());
process.stdin.on('end', () => (working ? interruption.abort() : process.exit()));
onLines<ToWorker>(process.stdin, (message) => {
  if (message.type === 'job') void carryOut(message.job, message.provisions);
  else if (message.type === 'note') notes.push(message.text);
  else interruption.abort();
});
send({ type: 'heartbeat' });

function send(message: FromWorker): void {
  sendLine(process.stdout, message);
}

async function carryOut(job: Job, provisions: Provisions): Promise<void> {
  working = true;
  setInterval(send, HEARTBEAT_MS, { type: 'heartbeat' });

  const { PAWL_RUNTIME: _runtime, PAWL_PROGRAM: _program, ...inherited } = process.env as Record<string, string>;
  const assignment = {
    provisions,
    env: { ...inherited, ...proxyVariables(inherited), ...provisions.env },
    signal: interruption.signal,
    notes,
    send,
    emit: (event) => send({ type: 'event', event }),
  } satisfies Omit<Assignment, 'job'>;
  const unable = await furnish(provisions);
  if (unable) send({ type: 'result', result: job.kind === 'session' ? { ending: unable } : unable });
  else if (job.kind === 'session')
    send({ type: 'result', result: await (await import('./session-job.ts')).runSessionJob({ ...assignment, job }) });
  else send({ type: 'result', result: await runChecksJob({ ...assignment, job }) });
  process.stdout.write('', () => process.exit());
}
