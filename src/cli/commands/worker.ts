import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { EXIT_STATUS } from '../../api/closing-message.ts';
import { requireGit } from '../../repo/git-version.ts';
import { locateRemote } from '../../repo/remote.ts';
import { serve } from '../../runners/queue/worker/serve.ts';
import { requireSandbox } from '../../sandbox/requirements.ts';
import { loadSettings } from '../../settings/load.ts';
import { UserError } from '../../system/errors.ts';
import { plain } from '../../system/text.ts';
import type { Flags } from '../flags.ts';
import { interruptSignal } from '../interrupt.ts';

interface WorkerFlags extends Flags {
  queue: string;
  remote?: string;
  jobs?: number;
  name?: string;
  sandbox: boolean;
}

export async function workerCommand(flags: WorkerFlags): Promise<void> {
  const { projectDir = '.', queue, jobs, name = hostname(), sandbox, json } = flags;
  const { env } = process;
  const directory = resolve(projectDir);
  if (!existsSync(directory))
    throw new UserError(`There is no folder ${directory}.`, "With -C, name the folder of this worker's pawl.json.");
  const settings = loadSettings(directory, { jobs });
  requireGit(env);
  if (sandbox) requireSandbox(env);

  await serve({
    queue,
    remote: flags.remote && (await locateRemote(flags.remote, directory, env)),
    // Jobs cannot see the project's folder. A service manager starts programs in /, and that cannot be hidden.
    machine: { project: directory === '/' ? undefined : directory, settings, sandbox, env },
    name,
    log: (text) => console.log(json ? JSON.stringify({ type: 'notice', text, at: Date.now() }) : plain(text)),
    signal: interruptSignal(),
  });
  // If Redis is away, BullMQ is still trying to reach it.
  process.exit(EXIT_STATUS.interrupted);
}
