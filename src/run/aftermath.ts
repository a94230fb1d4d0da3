import type { Ending, SessionResult } from '../jobs/job.ts';
import { isOptional } from '../journal/chores.ts';
import type { EventBody, SessionStart, Work } from '../journal/events.ts';
import type { LeftOut } from '../repo/left-out.ts';
import { oneLine } from '../text.ts';
import type { Standing } from './needs.ts';
import type { SessionTree } from './session-tree.ts';

/** A session that has ended. */
export interface Aftermath extends SessionTree {
  step: string;
  session: SessionStart;
  result: SessionResult;
  /** As it was when the session started. */
  standing: Standing;
}

export interface Conclusion {
  event: EventBody;
  /** Changes that its role may not make. */
  dropped?: LeftOut[];
}

/** Why a session was cut short, if that was no fault of its own. */
export function pauseReason(ending: Ending): string | undefined {
  if (ending.kind === 'interrupted') return 'Interrupted.';
  return ending.kind === 'limit' || ending.kind === 'refused' || ending.kind === 'unable'
    ? oneLine(ending.detail)
    : undefined;
}

/** A chore that only polishes is not worth the person's time. */
export function question({ step, session: { task } }: Aftermath, text: string, work?: Work): EventBody {
  return isOptional(task)
    ? { type: 'dropped', task, text: `It had a question: ${oneLine(text)}` }
    : { type: 'asked', step, task, text, work };
}
