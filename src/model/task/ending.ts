import type { Project } from '../../project/project.ts';
import type { Ending, SessionResult } from '../../protocol/job.ts';
import { oneLine } from '../../system/text.ts';
import { isOptional } from '../chores.ts';
import type { EventBody, SessionStart } from '../events.ts';
import type { Work } from './parts.ts';
import type { ResolvedTask } from './resolve.ts';

export interface EndedSession {
  step: string;
  session: SessionStart;
  result: SessionResult;
  /** As it was when the session started. */
  resolved: ResolvedTask;
  /** The further claims that a tester was given. */
  also: ResolvedTask[];
  /** The branch as it is now, or else the candidates that the session stood on. */
  project: Project;
}

/** Why a session was cut short, if that was no fault of its own. */
export function pauseReason(ending: Ending): string | undefined {
  if (ending.kind === 'interrupted') return 'Interrupted.';
  if (ending.kind === 'abandoned') return `Abandoned: ${ending.detail}`;
  return ending.kind === 'limit' || ending.kind === 'refused' || ending.kind === 'unable'
    ? oneLine(ending.detail)
    : undefined;
}

/** A chore that only polishes is not worth the person's time. */
export function question({ step, session: { task } }: EndedSession, text: string, work?: Work): EventBody {
  return isOptional(task)
    ? { type: 'dropped', task, text: `It had a question: ${oneLine(text)}` }
    : { type: 'asked', step, task, text, work };
}
