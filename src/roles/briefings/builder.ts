import { choreOf } from '../../model/chores.ts';
import { noteOf } from '../../project/notes.ts';
import { isFinished, isPassing } from '../../project/project.ts';
import { excerpt, head, listed, oneLine, tail } from '../../system/text.ts';
import { describe, otherText, ROOM, type PromptInput, type Section } from './sections.ts';

const MOST_NEIGHBOURS = 10;

export function builderBriefing(input: PromptInput): Section[] {
  const { project, state, resolved, session, work, attempts, allowHosts } = input;
  const { id, task, feature, check } = resolved;
  const chore = choreOf(id);
  const features = project.plan?.features ?? [];
  const passing = features.filter((one) => isPassing(project, one));
  const busy = new Set([...state.steps.values()].flatMap((step) => step.tasks));
  const beside = features.filter(
    (other) =>
      other !== feature &&
      !isFinished(project, other) &&
      (busy.has(other.id) || state.tasks.get(other.id)?.next === 'submit'),
  );
  const recentNotes = tail(project.notes.trim(), ROOM.notes).replace(/^….*\n/, '…\n');
  const dependencyNotes = (feature?.dependsOn ?? [])
    .slice(0, 3)
    .flatMap((other) => noteOf(project, other) ?? [])
    .filter((note) => !recentNotes.includes(note));
  const origin = task.setback?.saved
    ? `This tree is clean. That session's work is in commit ${task.setback.saved}, which git can show you.`
    : work
      ? 'Its work is in this tree.'
      : task.attempts > 0 && 'This tree is clean: take a different approach.';

  return [
    [chore === 'add' ? 'What to add' : 'The brief', (chore === 'plan' || chore === 'add') && task.request?.trim()],
    ['What to set up', chore === 'setup' && excerpt(task.request ?? '', ROOM.failure)],
    [
      'Your task',
      chore === 'repair' && 'There is no feature this time. The branch itself is broken, as shown below: mend it.',
    ],
    [
      'Your feature',
      feature &&
        `${describe(feature)}\n\n${check ? `Its check is ${check}.` : resolved.chore ? 'It is a chore: no user may notice it, and it keeps no check.' : 'It has no check yet.'} This is attempt ${session.attempt} of ${attempts}.`,
    ],
    otherText(input),
    [
      'The project',
      project.plan
        ? `${passing.length} of ${features.length} features pass.`
        : !project.unborn && 'This repository has code already, and no plan.',
    ],
    ['Further hosts that you can reach', listed(allowHosts, 10)],
    ['Recent commits', !project.unborn && project.recentCommits.map((line) => oneLine(line, 90)).join('\n')],
    [
      'Being built beside you, and not in this tree yet',
      beside
        .slice(0, MOST_NEIGHBOURS)
        .map((other) => `- ${oneLine(`${other.id}: ${other.title}`, 100)}`)
        .join('\n'),
    ],
    [
      'What a reviewer found, although the check passes',
      task.setback?.reason !== 'review' && task.finding && head(task.finding, ROOM.failure),
    ],
    [
      'Notes on its dependencies',
      dependencyNotes.map((note) => head(note, ROOM.dependencyNotes / dependencyNotes.length)).join('\n\n'),
    ],
    ['Recent notes', recentNotes],
    ['Notes of the earlier session, which Pawl will file with yours', work && tail(work.notes, ROOM.notes)],
    [
      'Work in progress',
      work?.resumable && 'An earlier session was cut short. Its work is in this tree: go on from there.',
    ],
    [
      'What went wrong last time',
      task.setback &&
        [task.setback.summary, excerpt(task.setback.detail, ROOM.failure), origin].filter(Boolean).join('\n\n'),
    ],
    [
      'Merge conflicts',
      session.conflicts.length > 0 &&
        `The branch has moved on. Resolve the conflicts in ${listed(session.conflicts, 20)}, keeping both sides' intent.`,
    ],
  ];
}
