/** What the terminal and the dashboard both say. It imports nothing of Node's, so a browser can bundle it. */
import { nameOf } from '../../model/chores.ts';
import type { StepKind, SteeringBody } from '../../model/events.ts';

/** What the steps that are no session do. */
export const CHECKING: Partial<Record<StepKind, string>> = {
  proof: 'trying it with and without the work',
  gate: 'running the checks',
  audit: 'running the checks',
};

export const UNCHECKED = 'You have committed since Pawl last ran the checks.';

export function awaitingAgent(sessions: number): string {
  const waiting = sessions === 1 ? 'A session waits' : `${sessions} sessions wait`;
  return `${waiting} for an attached agent. Tell yours to go on with Pawl, or have it type: pawl next`;
}

export function confirmation(message: SteeringBody, running: boolean): string {
  const next = running ? 'The run has it.' : 'To go on, type: pawl run';
  switch (message.type) {
    case 'add':
      return running ? 'The run has it, and its initializer will add the features.' : `Asked for. ${next}`;
    case 'note':
      return 'Noted. Later sessions will see it.';
    case 'answer':
      return `Answered. ${next}`;
    case 'retry':
      return `${nameOf(message.task)} has fresh attempts. ${next}`;
    case 'skip':
      return `${nameOf(message.task)} is skipped, and features that depend on it will wait. pawl retry undoes this.`;
    case 'stop':
      return running ? 'Pawl will finish what is running, and then exit.' : 'Pawl is not running.';
  }
}
