/** `pawl run --detach` starts the same command in the background, and stays only to show how that begins. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

/** The opening lines are on their way when the run says that it has started. */
const LAST_WORDS_MS = 100;

/** False if the run never started. Its own message and exit status then say why. */
export async function detach(): Promise<boolean> {
  const [program, ...args] = process.argv.slice(1);
  const run = fork(program!, args.toSpliced(args.indexOf('--detach'), 1), {
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  run.stdout!.pipe(process.stdout);
  run.stderr!.pipe(process.stderr);
  const status = await Promise.race([
    once(run, 'message').then(() => sleep(LAST_WORDS_MS, undefined)),
    once(run, 'close').then(([code]) => (code as number | null) ?? 2),
  ]);
  for (const stream of [run.stdout!, run.stderr!]) stream.destroy();
  if (run.connected) run.disconnect();
  run.unref();
  process.exitCode = status;
  return status === undefined;
}

/** For the run in the background. */
export function sayStarted(): void {
  if (process.connected) process.send!('started');
}
