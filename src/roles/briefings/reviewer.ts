import type { Feature } from '../../plan/feature.ts';
import { doubtsAbout } from '../../project/doubts.ts';
import { isFinished, isPassing, landingsOf, recordOf } from '../../project/project.ts';
import type { ProofRecord } from '../../project/proofs.ts';
import { BRIEF_FILE, isLockfile, NOTES_FILE, PROMPTS_FOLDER } from '../../protocol/layout.ts';
import { showDiff } from '../../repo/show.ts';
import { isInside } from '../../system/files.ts';
import { excerpt, head, listed } from '../../system/text.ts';
import { describe, ROOM, type PromptInput, type Section } from './sections.ts';

const MOST_IN_FULL = 40;

/** The features since the last look, doubtful proofs first. */
export async function reviewerBriefing(input: PromptInput): Promise<Section[]> {
  const { project, state, resolved } = input;
  const { features, byId } = project.plan!;
  const left = features.filter((feature) => !isFinished(project, feature));
  const landed = (resolved.task.features ?? [])
    .flatMap((id) => (byId.has(id) && isPassing(project, byId.get(id)!) ? byId.get(id)! : []))
    .map((feature) => ({ feature, record: recordOf(project, feature.id)! }))
    .sort((a, b) => doubtsAbout(b.record).length - doubtsAbout(a.record).length);
  const shown = landed.slice(0, MOST_IN_FULL);
  const sections: Section[] = [];
  for (const { feature, record } of shown)
    sections.push([`Landed: ${feature.id}`, await entryOn(input, feature, record, ROOM.review / shown.length)]);

  const isEnd = left.every(({ id }) => state.tasks.get(id)?.skipped);
  const ids = (list: Feature[]): string =>
    listed(
      list.map(({ id }) => id),
      40,
    );
  return [
    [
      'The project',
      [
        `${features.length - left.length} of ${features.length} features pass.`,
        left.length > 0 &&
          `${isEnd ? 'The person has skipped' : 'Still to be built, and so not missing'}: ${ids(left)}.`,
        isEnd && project.brief !== undefined
          ? `This is the end of the build, so hold the whole app to the brief in ${BRIEF_FILE} too.`
          : 'Keep to the features below.',
      ]
        .filter(Boolean)
        .join(' '),
    ],
    [
      'Features with a weak proof',
      ids(landed.flatMap(({ feature, record }) => (record.failed?.against === 'blank' ? feature : []))),
    ],
    ...sections,
    ['Also landed', ids(landed.slice(MOST_IN_FULL).map(({ feature }) => feature))],
    ['What went wrong last time', resolved.task.setback && excerpt(resolved.task.setback.detail, ROOM.failure)],
  ];
}

async function entryOn(
  { repository, project }: PromptInput,
  feature: Feature,
  record: ProofRecord,
  room: number,
): Promise<string> {
  const doubts = doubtsAbout(record);
  const cases = record.cases.map(({ name, without }) => `- ${name}: ${without ?? 'not reached'} without the work`);
  const facts = [
    describe(feature),
    doubts.length > 0 && `Doubtful: ${doubts.join('; ')}.`,
    [`Its check is ${record.check}.`, ...cases, ...record.verdicts.map(({ text }) => `- ${text} (judged)`)].join('\n'),
  ];
  const commit = landingsOf(project, feature.id).at(-1);
  const text = head(facts.filter(Boolean).join('\n\n'), room / 2);
  if (!commit) return text;

  const isCode = (path: string): boolean =>
    !isLockfile(path) && ![project.planFile, NOTES_FILE, PROMPTS_FOLDER].some((other) => isInside(path, other));
  const files = (await showDiff(repository, commit)).files.filter(({ path }) => isCode(path));
  const each = Math.min(ROOM.diff, room - text.length) / Math.max(files.length, 1);
  const diff = files.map(({ path, lines }) => head(`--- ${path}\n${lines.join('\n')}`, Math.max(each, 200))).join('\n');
  return `${text}\n\nIn full: git show ${commit}\n\n${head(diff, room - text.length)}`;
}
