import { steer } from '../../api/steer.ts';
import type { SteeringBody } from '../../model/events.ts';
import { plain } from '../../system/text.ts';
import { confirmation } from '../../views/status/phrases.ts';
import type { Flags, RunFlags } from '../flags.ts';

export async function steerCommand(message: SteeringBody, { json, ...options }: Flags): Promise<void> {
  confirm(message, (await steer(message, options)).running, json);
}

/** With no run to hand it to, this runs the initializer itself. */
export async function addCommand(text: string, flags: RunFlags): Promise<void> {
  const message = { type: 'add', text } as const;
  const { running, branch } = await steer(message, {
    projectDir: flags.projectDir,
    plan: flags.plan,
    branch: flags.branch,
  });
  if (running) confirm(message, running, flags.json);
  else await (await import('./run.ts')).runCommand(undefined, { ...flags, branch, planOnly: true });
}

function confirm(message: SteeringBody, running: boolean, json?: boolean): void {
  console.log(json ? JSON.stringify({ ...message, running }) : plain(confirmation(message, running)));
}
