import { shipped } from '../../package.ts';
import type { Grounds, Sandbox } from '../../sandbox/sandbox.ts';
import type { Turns } from '../../system/turns.ts';
import { WorkerProcess } from './worker-process.ts';

/** Named by variables, so that no `pkill -f node` in the job matches the shells around the worker. */
const START_WORKER = 'exec "$PAWL_RUNTIME" "$PAWL_PROGRAM"';

export interface Launcher {
  sandbox: Sandbox;
  env: NodeJS.ProcessEnv;
  /** Workers start a few at a time. Started all at once, none would be ready much before the last. */
  starts: Turns;
}

/** A worker that is started ahead of its job, which hides the time that a sandbox and Node take to start. */
export class Standby {
  readonly worker: Promise<WorkerProcess>;
  #dismissed = false;

  /** It starts in the first writable folder once `ready` resolves, with `PAWL_SLOT` set to `slot`. */
  constructor({ sandbox, env, starts }: Launcher, slot: string, grounds: Grounds, ready: Promise<void>) {
    const variables = {
      PATH: env.PATH ?? '',
      PAWL_RUNTIME: process.execPath,
      PAWL_PROGRAM: shipped('bin/worker.js'),
      PAWL_RUN: sandbox.folder,
      PAWL_SLOT: slot,
    };
    this.worker = new Promise((resolve, reject) => {
      const prepared = Promise.all([sandbox.confine(START_WORKER, grounds), ready]);
      const start = async (): Promise<void> => {
        const [command] = await prepared;
        if (this.#dismissed) throw new Error('The worker was dismissed.');
        const worker = new WorkerProcess(command, grounds.writable[0]!, variables);
        resolve(worker);
        await worker.started;
      };
      Promise.all([prepared, starts.take(start)]).catch(reject);
    });
    this.worker.catch(() => {});
  }

  async dismiss(): Promise<void> {
    this.#dismissed = true;
    const worker = await this.worker.catch(() => undefined);
    worker?.kill();
    await worker?.closed;
  }
}
