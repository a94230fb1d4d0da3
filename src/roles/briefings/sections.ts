/** What the briefings of all roles share. No briefing grows with the project. */
import { nameOf } from '../../model/chores.ts';
import type { EventOf, SessionStart } from '../../model/events.ts';
import type { State } from '../../model/state.ts';
import type { Work } from '../../model/task/parts.ts';
import type { ResolvedTask } from '../../model/task/resolve.ts';
import type { Feature } from '../../plan/feature.ts';
import { otherTextOf } from '../../plan/other-text.ts';
import type { Project } from '../../project/project.ts';
import { leftOutPhrases } from '../../protocol/left-out.ts';
import type { Repository } from '../../repo/repository.ts';
import { head, oneLine } from '../../system/text.ts';

/** In characters. What is cut is still in the workspace, for an agent that wants more. */
export const ROOM = {
  /** An agent reads the whole of a guide that is cut, which takes a turn. So one of a usual length is not cut at all. */
  wholeGuide: 6000,
  guide: 2000,
  notes: 1200,
  dependencyNotes: 900,
  failure: 2200,
  note: 500,
  leftOut: 1600,
  sharedSteps: 5000,
  otherText: 3000,
  check: 3000,
  diff: 5000,
  review: 120_000,
  disputed: 3000,
};

export interface PromptInput {
  repository: Repository;
  project: Project;
  state: State;
  resolved: ResolvedTask;
  /** The further claims that a tester is given. */
  also: ResolvedTask[];
  session: SessionStart;
  /** The earlier work that the session starts from. */
  work?: Work;
  attempts: number;
  allowHosts: string[];
}

export type Section = [heading: string, body: string | false | undefined];

/** The tester hears too of what the coder's work lacks, since its workspace may still hold those files. */
export function leftOutSections({ resolved: { id, task }, state, session }: PromptInput): Section[] {
  const { builder, tester } = task.leftOut;
  const isKept = session.role !== 'tester' && builder?.files.some(({ kept }) => kept);
  const fetchable = isKept && `\nSource files among them are in commit ${builder?.saved}.`;
  const below = session.standsOn?.at(-1);
  const leftOut = below && state.tasks.get(below)?.leftOut;
  const last = leftOut ? { task: below, leftOut } : state.landedWithout;
  const earlier = last && session.role !== 'tester' && !builder && last.task !== id ? last : undefined;
  return [
    ['Left out of the work so far', builder && `${leftOutLines(builder, ROOM.leftOut)}${fetchable || ''}`],
    ["Left out of the last tester's work", tester && leftOutLines(tester, ROOM.leftOut)],
    [
      `Left out of the work on ${oneLine(nameOf(earlier?.task ?? ''))}`,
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

export function describe({ id, title, description, acceptance, steps = [] }: Feature): string {
  const criteria = acceptance.map((criterion, index) => `${index + 1}. ${criterion}`).join('\n');
  const heading = acceptance.every((one) => steps.includes(one)) ? 'Steps of one scenario' : 'Acceptance criteria';
  return [`${id}: ${title}`, description, criteria && `${heading}:\n${criteria}`].filter(Boolean).join('\n\n');
}

export function otherText({ project, resolved: { feature } }: PromptInput): Section {
  const text = feature && otherTextOf(project.plan!, feature.id);
  const rest = text && text.length > ROOM.otherText ? `\n\nThe rest is in ${project.planFile}.` : '';
  return ['What else the plan says of it', text && head(text, ROOM.otherText) + rest];
}

export function decode(blob?: Buffer): string {
  return new TextDecoder().decode(blob).replaceAll('\r\n', '\n').trim();
}
