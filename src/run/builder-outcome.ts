import { isOptional, isPlanning } from '../journal/chores.ts';
import type { EventBody, Setback } from '../journal/events.ts';
import { INIT_FILE } from '../project/layout.ts';
import { planAfter, unusablePlan } from '../roles/planning.ts';
import { gistOf, listed, oneLine } from '../text.ts';
import { pauseReason, question, type Aftermath, type Conclusion } from './aftermath.ts';
import { noWork } from './candidate.ts';
import type { Context } from './context.ts';
import { takeWork, type Taken } from './take-work.ts';

/** What comes of a session of any role but the tester's. */
export async function builderOutcome(context: Context, aftermath: Aftermath): Promise<Conclusion> {
  const { step, session, result, saved } = aftermath;
  const { ending } = result;
  const about = { step, task: session.task };
  if (ending.kind === 'needless')
    return { event: { type: 'submitted', ...about, work: noWork(context.head.project), dropped: [] } };
  if (ending.kind === 'crashed' || ending.kind === 'timed-out') {
    const reason = ending.kind === 'crashed' ? 'crash' : 'time-out';
    const progressed = (await context.repository.changes(session.commit, saved)).length > 0;
    const setback: Setback = { reason, summary: gistOf(ending.detail), detail: ending.detail, saved, progressed };
    return { event: { type: 'turned-back', ...about, setback } };
  }
  const taken = await takeWork(context, aftermath);
  return { event: await outcomeOfWork(context, aftermath, taken), dropped: taken.dropped };
}

async function outcomeOfWork(
  context: Context,
  aftermath: Aftermath,
  { work, dropped, progressed }: Taken,
): Promise<EventBody> {
  const { step, session, result, leftOut } = aftermath;
  const { ending, report } = result;
  const about = { step, task: session.task };
  const turnBack = (setback: Setback): EventBody => ({ type: 'turned-back', ...about, setback, work });
  const optional = isOptional(session.task);

  const reason = pauseReason(ending);
  if (reason) return { type: 'paused', ...about, reason, work: progressed ? { ...work, resumable: true } : undefined };
  if (report?.kind === 'question') return question(aftermath, report.text, { ...work, resumable: true });
  if (report?.kind === 'unfinished' || ending.kind === 'context-full') {
    const detail = report?.text ?? 'The session ran out of context.';
    return turnBack({ reason: 'unfinished', summary: `Unfinished: ${oneLine(detail)}`, detail, progressed });
  }
  if (work.conflicts?.length) {
    return turnBack({
      reason: 'conflict',
      summary: `Conflict markers are left in ${listed(work.conflicts)}.`,
      detail: '',
    });
  }

  if (isPlanning(session.task)) {
    const { repository, head } = context;
    const plan = await planAfter(repository, head.project, work);
    if ('reason' in plan) return turnBack(plan);
    if (plan.added === 0 && optional) return { type: 'dropped', task: session.task, text: 'The plan misses nothing.' };
    if (plan.added === 0) return turnBack(unusablePlan('No feature was added to the plan.'));
    if (!head.project.plan && !(await repository.files(work.commit, [INIT_FILE])).has(INIT_FILE))
      return turnBack(unusablePlan(`There is no ${INIT_FILE}.`));
  } else if (optional && work.commit === work.base) {
    return { type: 'dropped', task: session.task, text: 'It changed nothing.' };
  }
  return { type: 'submitted', ...about, work, dropped: [...leftOut, ...dropped].slice(0, 20).map(({ path }) => path) };
}
