import { steer, type Steered } from '../../api/steer.ts';
import type { SteeringBody } from '../../model/events.ts';
import { withProject } from '../../views/terminal/advice.ts';
import type { Flags, RunFlags } from '../flags.ts';

export async function steerCommand(message: SteeringBody, flags: Flags): Promise<void> {
  const { json: _json, ...options } = flags;
  confirm(message, await steer(message, options), flags);
}

/** With no run to hand it to, this runs the initializer itself. */
export async function addCommand(text: string, flags: RunFlags): Promise<void> {
  const message = { type: 'add', text } as const;
  const steered = await steer(message, { projectDir: flags.projectDir, plan: flags.plan, branch: flags.branch });
  if (steered.running) confirm(message, steered, flags);
  else await (await import('./run.ts')).runCommand(undefined, { ...flags, branch: steered.branch, planOnly: true });
}

function confirm(message: SteeringBody, { running, effect }: Steered, { json, projectDir }: Flags): void {
  console.log(json ? JSON.stringify({ ...message, running, effect }) : withProject(effect, projectDir));
}
