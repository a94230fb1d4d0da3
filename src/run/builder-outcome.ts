import { isOptional, isPlanning } from '../journal/chores.ts';
import type { EventBody, Setback, Work } from '../journal/events.ts';
import { INIT_FILE, NOTES_FILE, refNameOf } from '../project/layout.ts';
import { addedNotes } from '../project/notes.ts';
import { writeCommit } from '../repo/commit.ts';
import { allowedChanges, builderMayChange } from '../roles/permissions.ts';
import { planAfter, unusablePlan } from '../roles/planning.ts';
import { protectedBy } from '../settings/agents.ts';
import { gistOf, listed, oneLine, tail } from '../text.ts';
import { pauseReason, question, type Aftermath } from './aftermath.ts';
import { noWork } from './candidate.ts';
import type { Context } from './context.ts';

const LONGEST_NOTES = 20_000;

/** What comes of a session of any role but the tester's. */
export async function builderOutcome(context: Context, aftermath: Aftermath): Promise<EventBody> {
  const { step, session, result, saved } = aftermath;
  const { ending, report } = result;
  const about = { step, task: session.task };
  if (ending.kind === 'needless')
    return { type: 'submitted', ...about, work: noWork(context.head.project), dropped: [] };
  if (ending.kind === 'crashed' || ending.kind === 'timed-out') {
    const reason = ending.kind === 'crashed' ? 'crash' : 'time-out';
    return {
      type: 'turned-back',
      ...about,
      setback: { reason, summary: gistOf(ending.detail), detail: ending.detail, saved },
    };
  }

  const { work, dropped, progressed } = await takeWork(context, aftermath);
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
  return { type: 'submitted', ...about, work, dropped };
}

/** Takes the session's tree, never its history, and leaves behind what its role may not change. */
async function takeWork(
  context: Context,
  aftermath: Aftermath,
): Promise<{ work: Work; dropped: string[]; progressed: boolean }> {
  const { repository, settings } = context;
  const { project } = context.head;
  const { session, standing, saved, result } = aftermath;
  const { base, role } = session;

  const changes = await repository.changes(base, saved);
  const own = session.commit === base ? changes : await repository.changes(session.commit, saved);
  const mayChange = builderMayChange(role, project, protectedBy(settings));
  const allowed = allowedChanges(changes, mayChange);
  const planning = isPlanning(session.task);
  const isCarried = (path: string): boolean => path === NOTES_FILE || (planning && path === project.planFile);
  const dropped = own.map(({ path }) => path).filter((path) => !mayChange(path) && !isCarried(path));

  const notes = own.find(({ path }) => path === NOTES_FILE);
  const names = [
    notes?.before?.id ?? base,
    notes?.after?.id ?? base,
    ...session.conflicts.map((path) => `${saved}:${path}`),
  ];
  const [before = '', after = '', ...unresolved] =
    notes || session.conflicts.length > 0 ? (await repository.read(names)).map((blob) => blob?.toString()) : [];
  const earlier = session.resumed ? standing.task.work?.notes : '';

  const edits = allowed.map(({ path, after: blob }) => ({ path, blob }));
  const ref = `refs/pawl/candidates/${refNameOf(session.task)}`;
  const work: Work = {
    base,
    commit:
      edits.length > 0 ? await writeCommit(repository, { message: 'A candidate', parents: [base], edits, ref }) : base,
    notes: tail([earlier, addedNotes(before, after)].filter(Boolean).join('\n'), LONGEST_NOTES),
    plan: planning ? changes.find(({ path }) => path === project.planFile)?.after : undefined,
    conflicts: session.conflicts.filter((_, index) => /^<{7} /m.test(unresolved[index] ?? '')),
    alreadyWorks: result.report?.kind === 'already-works' || undefined,
    dispute: result.report?.kind === 'dispute' ? result.report.text || 'No reason was given.' : undefined,
  };
  const progressed = own.some(({ path }) => mayChange(path) || isCarried(path));
  return { work, dropped: dropped.slice(0, 20), progressed };
}
