/** What the terminal and the dashboard both say. It imports nothing of Node's, so a browser can bundle it. */
import type { StepKind } from '../../model/events.ts';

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
