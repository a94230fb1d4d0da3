import type { SteeringBody } from '../../journal/events.ts';
import { steer } from '../../run/steer.ts';
import { oneLine } from '../../text.ts';
import type { Flags, RunFlags } from '../flags.ts';

export async function steerCommand(message: SteeringBody, { json, ...options }: Flags): Promise<void> {
  confirm(message, (await steer(message, options)).running, json);
}

/** With no run to hand it to, this runs the initializer itself. */
export async function addCommand(text: string, flags: RunFlags): Promise<void> {
  const message = { type: 'add', text } as const;
  const { running } = await steer(message, { projectDir: flags.projectDir, plan: flags.plan });
  if (running) confirm(message, running, flags.json);
  else await (await import('./run.ts')).runCommand(undefined, { ...flags, planOnly: true });
}

function confirm(message: SteeringBody, running: boolean, json?: boolean): void {
  console.log(json ? JSON.stringify({ ...message, running }) : confirmation(message, running));
}

function confirmation(message: SteeringBody, running: boolean): string {
  const next = running ? 'The run has it.' : 'To go on, type: pawl run';
  switch (message.type) {
    case 'add':
      return 'The run has it, and its initializer will add the features.';
    case 'note':
      return 'Noted. Later sessions will see it.';
    case 'answer':
      return `Answered. ${next}`;
    case 'retry':
      return `${oneLine(message.task)} has fresh attempts. ${next}`;
    case 'skip':
      return `${oneLine(message.task)} is skipped, and features that depend on it will wait. pawl retry undoes this.`;
    case 'stop':
      return running ? 'Pawl will finish what is running, and then exit.' : 'Pawl is not running.';
  }
}
