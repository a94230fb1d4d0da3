import type { RunOptions } from '../../run/options.ts';
import { run, type RunResult } from '../../run/run.ts';
import type { RunFlags } from '../flags.ts';
import { interruptSignal } from '../interrupt.ts';
import { openView } from '../view/view.ts';

export async function runCommand(brief: string | undefined, flags: RunFlags): Promise<void> {
  await runInTerminal(brief, flags);
}

export async function runInTerminal(
  brief: string | undefined,
  { json, ui: _ui, port: _port, brief: briefFile, ...flags }: RunFlags,
): Promise<RunResult> {
  const view = await openView({ json, projectDir: flags.projectDir });
  try {
    const result = await run({
      ...(flags as RunOptions),
      brief,
      briefFile,
      signal: interruptSignal(),
      onEvent: view.show,
    });
    view.close(result);
    process.exitCode = result.exitStatus;
    return result;
  } catch (error) {
    view.close();
    throw error;
  }
}
