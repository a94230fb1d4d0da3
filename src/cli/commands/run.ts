import { setFlagsFromString } from 'node:v8';
import type { RunResult } from '../../api/build.ts';
import type { RunOptions } from '../../api/options.ts';
import { run } from '../../index.ts';
import type { PawlEvent } from '../../model/events.ts';
import { UserError } from '../../system/errors.ts';
import { withProject } from '../../views/terminal/advice.ts';
import { openView } from '../../views/terminal/view.ts';
import { detach, sayStarted } from '../detach.ts';
import type { RunFlags } from '../flags.ts';
import { interruptSignal } from '../interrupt.ts';

const IN_BACKGROUND = 'The run goes on in the background. To see it, type: pawl status   To end it, type: pawl stop';

export async function runCommand(brief: string | undefined, { detach: isDetached, ...flags }: RunFlags): Promise<void> {
  if (!isDetached) await runInTerminal(brief, flags);
  else if ((await detach()) && !flags.json) console.log(withProject(IN_BACKGROUND, flags.projectDir));
}

export async function runInTerminal(brief: string | undefined, { ui, port, ...flags }: RunFlags): Promise<RunResult> {
  if (port !== undefined && !ui) throw new UserError("--port is the dashboard's port.", 'Add --ui, or leave it out.');
  // On a large machine, V8 lets garbage grow to four times what is live. Agents and browsers need that memory more.
  setFlagsFromString('--heap-growing-percent=30');
  const signal = interruptSignal();
  const start = (): Promise<RunResult> => runWithView(brief, flags, signal);
  return ui ? (await import('./ui.ts')).withDashboard({ ...flags, port }, signal, start) : start();
}

async function runWithView(
  brief: string | undefined,
  { json, brief: briefFile, ...flags }: RunFlags,
  signal: AbortSignal,
): Promise<RunResult> {
  const view = await openView({ json, projectDir: flags.projectDir });
  const onEvent = (event: PawlEvent): void => {
    view.show(event);
    if (event.type === 'run-started') sayStarted();
  };
  try {
    const result = await run({ ...(flags as RunOptions), brief, briefFile, signal, onEvent });
    view.close(result);
    process.exitCode = result.exitStatus;
    return result;
  } catch (error) {
    view.close();
    throw error;
  }
}
