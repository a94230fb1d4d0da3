import { once } from 'node:events';
import { EXIT_STATUS } from '../../api/closing-message.ts';
import { serveDashboard } from '../../views/dashboard/server.ts';
import type { Flags, RunFlags } from '../flags.ts';
import { interruptSignal } from '../interrupt.ts';

export async function uiCommand({ json, ...options }: Flags & { port?: number }): Promise<void> {
  const { url, close } = await serveDashboard(options);
  const interrupted = once(interruptSignal(), 'abort');
  console.log(json ? JSON.stringify({ url }) : `Dashboard: ${url}`);
  await interrupted;
  await close();
  process.exitCode = EXIT_STATUS.interrupted;
}

/** Serves for as long as `run` takes. A person at a terminal can then go on looking, but a script gets its exit. */
export async function withDashboard<T>(
  { json, port, projectDir, branch, plan, trustClaims }: RunFlags,
  signal: AbortSignal,
  run: () => Promise<T>,
): Promise<T> {
  const { url, close } = await serveDashboard({ port, projectDir, branch, plan, trustClaims, besideRun: true });
  const say = json ? console.error : console.log;
  say(`Dashboard: ${url}`);
  const result = await run().catch(async (error: unknown) => {
    await close();
    throw error;
  });
  if (process.stdout.isTTY && !signal.aborted) {
    say(`\nThe dashboard stays open until Ctrl-C: ${url}`);
    signal.addEventListener('abort', () => void close());
  } else {
    await close();
  }
  return result;
}
