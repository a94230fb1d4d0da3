/** A session's prompt: its role's instructions, then a briefing whose size does not grow with the project. */
import { readFileSync } from 'node:fs';
import { choreOf, nameOf } from '../journal/chores.ts';
import type { EventOf, SessionStart, Work } from '../journal/events.ts';
import type { State } from '../journal/state.ts';
import { shipped } from '../package.ts';
import type { Feature } from '../plan/feature.ts';
import { checkFilesOf, fixturesFile, GUIDE_FILES, PROMPTS_FOLDER } from '../project/layout.ts';
import { noteOf } from '../project/notes.ts';
import { featureOfCheck, isPassing, type Project } from '../project/project.ts';
import type { Repository } from '../repo/repository.ts';
import type { Standing } from '../run/needs.ts';
import { leftOutPhrases } from '../status/phrases.ts';
import { excerpt, head, listed, oneLine, tail } from '../text.ts';

/** In characters. What is cut is still in the workspace, for an agent that wants more. */
const ROOM = {
  guide: 2000,
  notes: 1200,
  dependencyNotes: 900,
  failure: 2200,
  note: 500,
  leftOut: 1600,
  fixtures: 1500,
  disputed: 3000,
};

export interface Occasion {
  repository: Repository;
  project: Project;
  state: State;
  standing: Standing;
  session: SessionStart;
  /** The earlier work that the session starts from. */
  work?: Work;
  attempts: number;
  allowHosts: string[];
}

type Section = [heading: string, body: string | false | undefined];

export async function promptFor(occasion: Occasion): Promise<string> {
  const { repository, project, standing, session, state } = occasion;
  const { role } = session;
  const ruling = standing.task.next === 'dispute';
  const paths = [`${PROMPTS_FOLDER}/${role}.md`, fixturesFile(project.checksFolder), ...GUIDE_FILES];
  const [extension, fixtures, ...guides] = await repository.read(paths.map((path) => `${project.commit}:${path}`));
  const decode = (blob?: Buffer): string => new TextDecoder().decode(blob).replaceAll('\r\n', '\n').trim();

  const sections: Section[] = [
    ['Instructions for this project', decode(extension)],
    ...guideSections(guides.map(decode)),
    ...(role === 'tester' ? testerSections(occasion, decode(fixtures)) : builderSections(occasion)),
    ...leftOutSections(occasion),
    [
      'Answers from the person',
      standing.task.answers
        .map(({ question, answer }) => `${question && `Q: ${head(question, ROOM.note)}\n`}A: ${answer}`)
        .join('\n\n'),
    ],
    ['Notes from the person', state.notes.map((note) => `- ${note}`).join('\n')],
  ];
  const builds = role !== 'tester' && role !== 'reviewer';
  const instructions = [ruling ? 'dispute' : role, 'session', ...(builds ? ['building'] : [])]
    .map((name) => readFileSync(shipped(`dist/roles/prompts/${name}.md`), 'utf8'))
    .join('\n')
    .replaceAll('checks/', () => `${project.checksFolder}/`)
    .replaceAll('feature_list.json', () => project.planFile);
  const briefing = sections.flatMap(([heading, body]) => (body ? `## ${heading}\n\n${body}` : []));
  return [instructions.trim(), '# Briefing', ...briefing].join('\n\n');
}

/** The tester hears too of what the coder's work lacks, since its workspace may still hold those files. */
function leftOutSections({ standing: { id, task }, state: { landedWithout }, session }: Occasion): Section[] {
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

function guideSections(guides: string[]): Section[] {
  const distinct = guides.map((text, index) => (guides.indexOf(text) === index ? text : ''));
  const room = ROOM.guide / Math.max(1, distinct.filter(Boolean).length);
  return distinct.map((text, index) => {
    const file = GUIDE_FILES[index]!;
    return [file, text.length > room ? `${head(text, room)}\n\nRead the rest of ${file} before you start.` : text];
  });
}

function builderSections({ project, standing, session, work, attempts, allowHosts }: Occasion): Section[] {
  const { id, task, feature, check } = standing;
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
function testerSections({ project, standing }: Occasion, fixtures: string): Section[] {
  const { id, task, feature, claimed } = standing;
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
    ["Why the last tester's work was not accepted", task.miss && excerpt(task.miss.detail, ROOM.failure)],
  ];
}

function describe({ id, title, description, acceptance }: Feature): string {
  const criteria = acceptance.map((criterion) => `- ${criterion}`).join('\n');
  return [`${id}: ${title}`, description, criteria && `Acceptance criteria:\n${criteria}`].filter(Boolean).join('\n\n');
}
