/** No work lands only on cases that its coder has read. Once it has made a tester's check pass, a fresh tester looks. */
import { isSessionsCheck, type Project } from '../../project/project.ts';
import { projectCheck } from '../../protocol/layout.ts';
import type { EventBody } from '../events.ts';
import type { Caught, Task } from './task.ts';

export function applyToSecondLook({ secondLook, draft, work }: Task, event: EventBody): void {
  const { caught, owed } = secondLook;
  const forget = (checks: string[]): void => checks.forEach((check) => (delete caught[check], delete owed[check]));
  if ('work' in event && event.work?.edited && event.type !== 'check-written' && event.type !== 'checks-repaired') {
    Object.assign(secondLook, { caught: {}, owed: { ...caught, ...owed } });
  }
  switch (event.type) {
    case 'turned-back':
    case 'reopened': {
      const { reason, checks = [], failedAt = '' } = event.setback;
      if (reason === 'no-usable-check') return;
      // A reviewer's doubt is about the check too, so that gets its look even if the code stays as it is.
      for (const check of checks) secondLook[reason === 'review' ? 'owed' : 'caught'][check] ||= failedAt;
      return;
    }
    case 'session-started':
      // A coder who starts clean builds the whole feature with the check in view.
      if (draft && event.session.role === 'coder' && !event.session.resumed) caught[draft.check] ??= '';
      return;
    case 'check-written':
      return forget([event.draft.check]);
    case 'dispute-won':
      return forget(event.checks);
    case 'second-look-due':
      secondLook.dueFor = work?.commit;
      secondLook.green = event.green;
      return;
    case 'looked-again':
      secondLook.done = [...new Set([...secondLook.done, ...event.checks])];
      return forget(event.checks);
    default:
  }
}

/** The person's own checks are trusted as they are. */
export function owedLooks(project: Project, { secondLook }: Task, draftCheck?: string): Caught {
  const isTesters = (check: string): boolean =>
    check === draftCheck || (isSessionsCheck(project, check) && check !== projectCheck(project.checksFolder));
  return Object.fromEntries(Object.entries(secondLook.owed).filter(([check]) => isTesters(check)));
}
