/** What a session is told of its task. Its size does not grow with the project. */
import { choreOf, nameOf } from '../model/chores.ts';
import type { EventOf, SessionStart, Work } from '../model/events.ts';
import type { State } from '../model/state.ts';
import type { ResolvedTask } from '../model/task/resolve.ts';
import type { Feature } from '../plan/feature.ts';
import { noteOf } from '../project/notes.ts';
import { featureOfCheck, isPassing, type Project } from '../project/project.ts';
import { checkFilesOf, fixturesFile } from '../protocol/layout.ts';
import { leftOutPhrases } from '../protocol/left-out.ts';
import { excerpt, head, listed, oneLine, tail } from '../system/text.ts';

/** In characters. What is cut is still in the workspace, for an agent that wants more. */
export const ROOM = {
  guide: 2000,
  notes: 1200,
  dependencyNotes: 900,
  failure: 2200,
  note: 500,
  leftOut: 1600,
  fixtures: 1500,
  disputed: 3000,
};

export interface PromptInput {
  project: Project;
  state: State;
  resolved: ResolvedTask;
  session: SessionStart;
  /** The earlier work that the session starts from. */
  work?: Work;
  attempts: number;
  allowHosts: string[];
  /** The text of the checks' fixture. */
  fixtures: string;
}

export type Section = [heading: string, body: string | false | undefined];

/** The tester hears too of what the coder's work lacks, since its workspace may still hold those files. */
export function leftOutSections({
  resolved: { id, task },
  state: { landedWithout },
  session,
}: Omit<PromptInput, 'fixtures'>): Section[] {
  const { builder, tester } = task.leftOut;
  const isKept = session.role !== 'tester' && builder?.files.some(({ kept }) => kept);
  const fetchable = isKept && `\nSource files among them are in commit ${builder?.saved}.`;
  const earlier =
    landedWithout && session.role !== 'tester' && !builder && landedWithout.task !== id ? landedWithout : undefined;
  return [
    ['Left out of the work so far', builder && `${leftOutLines(builder, ROOM.leftOut)}${fetchable || ''}`],
    ["Left out of the last tester's work", tester && leftOutLines(tester, ROOM.leftOut)],
    [
      `Left out when ${oneLine(nameOf(earlier?.task ?? ''))} landed`,
      earlier &&
        Object.values(earlier.leftOut)
          .map((one) => leftOutLines(one, ROOM.leftOut / 2))
          .join('\n'),
    ],
  ];
}

function leftOutLines(leftOut: EventOf<'left-out'>, room: number): string {
  return head(
    leftOutPhrases(leftOut)
      .map((line) => `- ${oneLine(line, Infinity)}`)
      .join('\n'),
    room,
  );
}

export function builderBriefing({ project, resolved, session, work, attempts, allowHosts }: PromptInput): Section[] {
  const { id, task, feature, check } = resolved;
  const chore = choreOf(id);
  const features = project.plan?.features ?? [];
  const passing = features.filter((one) => isPassing(project, one));
  const weak =
    chore === 'review' ? passing.filter((one) => project.proofs.landings.get(one.id)?.proof?.against === 'blank') : [];
  const recentNotes = tail(project.notes.trim(), ROOM.notes);
  const dependencyNotes = (feature?.dependsOn ?? [])
    .slice(0, 3)
    .flatMap((other) => noteOf(project.notes, other) ?? [])
    .filter((note) => !recentNotes.includes(note));
  const origin = task.setback?.saved
    ? `This tree is clean. That session's work is in commit ${task.setback.saved}, which git can show you.`
    : work
      ? 'Its work is in this tree.'
      : task.attempts > 0 && 'This tree is clean: take a different approach.';

  return [
    [chore === 'add' ? 'What to add' : 'The brief', (chore === 'plan' || chore === 'add') && task.request?.trim()],
    [
      'Your task',
      chore === 'repair' && "There is no feature this time. The project's own check fails on the branch: make it pass.",
    ],
    [
      'Your feature',
      feature &&
        `${describe(feature)}\n\n${check ? `Its check is ${check}.` : 'It has no check yet.'} This is attempt ${session.attempt} of ${attempts}.`,
    ],
    [
      'The project',
      project.plan
        ? `${passing.length} of ${features.length} features pass.`
        : !project.unborn && 'This repository has code already, and no plan.',
    ],
    ['Further hosts that you can reach', listed(allowHosts, 10)],
    ['Recent commits', !project.unborn && project.recentCommits.map((line) => oneLine(line, 90)).join('\n')],
    [
      'Features with a weak proof',
      listed(
        weak.map((one) => one.id),
        40,
      ),
    ],
    [
      'Notes on its dependencies',
      dependencyNotes.map((note) => head(note, ROOM.dependencyNotes / dependencyNotes.length)).join('\n\n'),
    ],
    ['Recent notes', recentNotes],
    ['Notes of the earlier session', work && tail(work.notes, ROOM.notes)],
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

/** A tester gets the criteria and the app, and nothing of what the coder believes about its own work. */
export function testerBriefing({ project, resolved, fixtures }: PromptInput): Section[] {
  const { id, task, feature, claimed } = resolved;
  const [spec, script] = checkFilesOf(project.checksFolder, id);
  const dispute = task.next === 'dispute' ? task.dispute : undefined;
  const disputed = (dispute?.checks ?? []).map((check) => {
    const owner = project.plan?.byId.get(featureOfCheck(project, check) ?? id);
    return `- ${check}: ${oneLine([owner?.title, ...(owner?.acceptance ?? [])].join(' | '), 400)}`;
  });
  return [
    [dispute ? 'The new feature' : 'The feature', feature && describe(feature)],
    [
      'Your check',
      !dispute &&
        `Write ${spec}, or ${script}.${claimed ? ' The feature was marked done elsewhere, and nobody has proven it.' : ''}`,
    ],
    [fixturesFile(project.checksFolder), head(fixtures, ROOM.fixtures)],
    ["The coder's case", dispute && task.work?.dispute && head(task.work.dispute, ROOM.failure)],
    ['The checks to rule on', head(disputed.join('\n'), ROOM.disputed)],
    ['How they fail', dispute && excerpt(dispute.detail, ROOM.failure)],
    [
      "Why the last tester's work was not accepted",
      task.testerSetback && excerpt(task.testerSetback.detail, ROOM.failure),
    ],
  ];
}

function describe({ id, title, description, acceptance }: Feature): string {
  const criteria = acceptance.map((criterion) => `- ${criterion}`).join('\n');
  return [`${id}: ${title}`, description, criteria && `Acceptance criteria:\n${criteria}`].filter(Boolean).join('\n\n');
}
