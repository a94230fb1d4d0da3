/** The worker process. It starts inside a sandbox, waits for one job, carries it out and exits. */
import { setMaxListeners } from 'node:events';
import { lstatSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Job } from '../jobs/job.ts';
import { remove } from '../system/files.ts';
import { onLines, sendLine } from '../system/json-lines.ts';
import { forward } from '../system/sockets.ts';
import { runChecksJob } from './checks-job.ts';
import { HEARTBEAT_MS, type Assignment, type FromWorker, type Provisions, type ToWorker } from './protocol.ts';
import { proxyVariables } from './proxy.ts';
import { runSessionJob } from './session-job.ts';

// Scripts and agents free a port with `pkill node`. Under this name, the worker is not among the victims.
process.title = 'pawl-worker';
// Without a listener, this signal would open a debugger on the worker.
process.on('SIGUSR1', () => {});

const interruption = new AbortController();
setMaxListeners(0, interruption.signal);
let working = false;

process.stdout.on('error', () => interruption.abort());
process.stdin.on('end', () => (working ? interruption.abort() : process.exit()));
onLines<ToWorker>(process.stdin, (message) => {
  if (message.type === 'job') void carryOut(message.job, message.provisions);
  else interruption.abort();
});
send({ type: 'heartbeat' });

function send(message: FromWorker): void {
  sendLine(process.stdout, message);
}

async function carryOut(job: Job, provisions: Provisions): Promise<void> {
  working = true;
  setInterval(send, HEARTBEAT_MS, { type: 'heartbeat' });

  for (const { path, mode, base64 } of provisions.files) {
    const file = join(provisions.workspace, path);
    mkdirSync(dirname(file), { recursive: true });
    remove(file);
    writeFileSync(file, base64, { encoding: 'base64', mode: mode | 0o600 });
  }
  for (const [path, target] of provisions.links) {
    mkdirSync(dirname(path), { recursive: true });
    if (!lstatSync(path, { throwIfNoEntry: false })) symlinkSync(target, path);
  }
  await Promise.all(
    provisions.routes.map(({ port, socket }) => forward({ host: '127.0.0.1', port }, { path: socket })),
  );

  const { PAWL_RUNTIME: _runtime, PAWL_PROGRAM: _program, ...inherited } = process.env as Record<string, string>;
  const assignment = {
    provisions,
    env: { ...inherited, ...proxyVariables(inherited), ...provisions.env },
    signal: interruption.signal,
    send,
    emit: (event) => send({ type: 'event', event }),
  } satisfies Omit<Assignment, 'job'>;
  const result = await (job.kind === 'session'
    ? runSessionJob({ ...assignment, job })
    : runChecksJob({ ...assignment, job }));
  send({ type: 'result', result });
  process.stdout.write('', () => process.exit());
}
