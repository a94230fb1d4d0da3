/** What comes of a session of any role but the tester's. */
import type { Project } from '../../project/project.ts';
import { gistOf, listed, oneLine } from '../../system/text.ts';
import { isOptional, SETUP } from '../chores.ts';
import type { EventBody } from '../events.ts';
import { pauseReason, question, type EndedSession } from './ending.ts';
import type { Setback, Work } from './parts.ts';
import { noWork } from './task.ts';

/** What Pawl found in a builder's tree. */
export interface Built {
  work: Work;
  /** The session changed something that is kept. */
  progressed: boolean;
  /** The changes that are not kept. */
  dropped: { path: string }[];
  /** For a planning session: the features that it added and reopened, or why its plan is unusable. */
  plan?: { added: string[]; reopened: string[] } | Setback;
}

/** The event for an ending whose tree is not taken, or nothing if it is. `saved` is the tree's commit. */
export function afterNoWork(
  { step, session, result: { ending } }: EndedSession,
  project: Project,
  tree: { saved: string; progressed: boolean },
): EventBody | undefined {
  const about = { step, task: session.task };
  if (ending.kind === 'needless') return { type: 'submitted', ...about, work: noWork(project), dropped: [] };
  if (ending.kind !== 'crashed' && ending.kind !== 'timed-out') return undefined;
  const { detail } = ending;
  const reason = ending.kind === 'crashed' ? 'crash' : 'time-out';
  return { type: 'turned-back', ...about, setback: { reason, summary: gistOf(detail), detail, ...tree } };
}

export function afterWork(ended: EndedSession, { work, progressed, dropped, plan }: Built): EventBody {
  const { ending, report } = ended.result;
  const { task } = ended.session;
  const about = { step: ended.step, task };
  const turnBack = (setback: Setback): EventBody => ({ type: 'turned-back', ...about, setback, work });

  const reason = pauseReason(ending);
  if (reason) return { type: 'paused', ...about, reason, work: progressed ? { ...work, resumable: true } : undefined };
  if (report?.kind === 'question') return question(ended, report.text, { ...work, resumable: true });
  if (report?.kind === 'unfinished' || ending.kind === 'context-full') {
    const detail = report?.text ?? 'The session ran out of context.';
    return turnBack({ reason: 'unfinished', summary: `Unfinished: ${oneLine(detail)}`, detail, progressed });
  }
  if (work.conflicts?.length)
    return turnBack({
      reason: 'conflict',
      summary: `Conflict markers are left in ${listed(work.conflicts)}.`,
      detail: '',
    });

  if (plan && 'reason' in plan) return turnBack(plan);
  const isIdle = plan ? plan.added.length + plan.reopened.length === 0 : work.commit === work.base;
  if ((isOptional(task) || task === SETUP) && isIdle)
    return { type: 'dropped', task, text: plan ? 'It found nothing.' : 'It changed nothing.' };
  if (plan && isIdle) return turnBack(unusablePlan('No feature was added to the plan.'));
  return { type: 'submitted', ...about, work, dropped: dropped.slice(0, 20).map(({ path }) => path) };
}

export function unusablePlan(problem: string): Setback {
  return { reason: 'plan', summary: `The plan is not usable: ${oneLine(problem)}`, detail: problem };
}
