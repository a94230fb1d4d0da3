import { testsOf } from '../../model/task/next.ts';
import { criteriaFor } from '../../model/task/proof.ts';
import { isHelper, isNamedAfter } from '../../project/helpers.ts';
import { featureOfCheck } from '../../project/project.ts';
import { checkFilesOf, fixturesFile } from '../../protocol/layout.ts';
import { excerpt, head, listed, oneLine } from '../../system/text.ts';
import { decode, describe, otherText, ROOM, type PromptInput, type Section } from './sections.ts';

const MOST_HELPERS = 20;
const MOST_REJECTED = 5;
const DEFINITION = /^(export .*|[\w-]+\(\)|function [\w-]+)/gm;

/** A tester gets the criteria and the app, and nothing of what the coder believes about its own work. */
export async function testerBriefing(input: PromptInput): Promise<Section[]> {
  const { repository, project, resolved, session } = input;
  const { id, task, feature, claimed, read } = resolved;
  const { duty } = session;
  const [spec, script] = checkFilesOf(project.checksFolder, id);
  const dispute = duty === 'ruling' ? task.dispute : undefined;
  const withCriteria = (check: string): string => {
    const owner = project.plan?.byId.get(featureOfCheck(project, check) ?? id);
    return `- ${check}: ${oneLine([owner?.title, ...(owner?.acceptance ?? []).map((text, at) => `${at + 1}. ${text}`)].join(' | '), 600)}`;
  };
  const numbers = duty === 'check' ? (criteriaFor(project, id, resolved) ?? []) : [];
  const isAsked = (duty === 'check' || duty === 'tests') && testsOf(resolved) === 'failing';
  const rejected = duty === 'check' ? (task.rejected ?? []).slice(0, MOST_REJECTED) : [];
  const texts = rejected.length > 0 ? await repository.read(rejected.map(({ blob }) => blob.id)) : [];

  return [
    [duty === 'check' ? 'The feature' : 'The new feature', feature && describe(feature)],
    otherText(input),
    [
      'Your check',
      duty === 'check' &&
        [
          `${resolved.chore ? 'Only if something is wrong, write' : 'Write'} ${spec}, or ${script}.`,
          numbers.length > 0
            ? `It needs a case for each of the criteria ${numbers.join(', ')}.`
            : 'Its cases need no numbers.',
          feature?.kind === 'fix' && 'This is a bug fix, so the check must reproduce the bug.',
          claimed && 'The feature was marked done elsewhere, and nobody has proven it.',
        ]
          .filter(Boolean)
          .join('\n'),
    ],
    [
      'Further features to prove in this session, each with a check of its own',
      input.also
        .map(
          (one) =>
            `${describe(one.feature!)}\n\nWrite ${checkFilesOf(project.checksFolder, one.id).slice(0, 2).join(', or ')}.`,
        )
        .join('\n\n'),
    ],
    ['The checks to add to', duty === 'second-look' && head(read.map(withCriteria).join('\n'), ROOM.disputed)],
    ['What a reviewer found, although the check passed', task.finding && head(task.finding, ROOM.failure)],
    ['Shared steps', duty !== 'tests' && (await sharedSteps(input))],
    ["The coder's case", dispute && task.work?.dispute && head(task.work.dispute, ROOM.failure)],
    ['The checks to rule on', dispute && head(dispute.checks.map(withCriteria).join('\n'), ROOM.disputed)],
    ['How they fail', dispute && excerpt(dispute.detail, ROOM.failure)],
    [
      "The project's tests that the work changes",
      isAsked &&
        `${listed(task.work!.tests!.files, 20)}\n\nTo see how: git diff ${session.base} HEAD -- FILE\n\nWith the branch's versions:\n\n${excerpt(task.comparison!.failure!, ROOM.failure)}`,
    ],
    [
      'Another tester began this, and was cut short. Its files may be unfinished, and are now yours',
      listed(
        resolved.begun.map(({ path }) => path),
        20,
      ),
    ],
    [
      "Why the last tester's work was not accepted",
      task.testerSetback && excerpt(task.testerSetback.detail, ROOM.failure),
    ],
    [
      'That check, which the coder may have read, and is not in this tree',
      rejected
        .map(({ path }, at) => `${path}:\n\n${head(decode(texts[at]), ROOM.check / rejected.length)}`)
        .join('\n\n'),
    ],
  ];
}

/** What each helper defines: the fixture, then those of the feature's dependencies, then the rest. */
async function sharedSteps({ repository, project, resolved: { feature } }: PromptInput): Promise<string> {
  const rank = (path: string): number =>
    path === fixturesFile(project.checksFolder)
      ? 0
      : feature?.dependsOn.some((id) => isNamedAfter(project, id, path))
        ? 1
        : 2;
  const paths = [...project.checkFiles.keys()]
    .filter((path) => /\.([cm]?[jt]s|sh)$/.test(path) && isHelper(project, path))
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MOST_HELPERS);
  if (paths.length === 0) return '';
  const texts = await repository.read(paths.map((path) => project.checkFiles.get(path)!.id));
  const entries = paths.map((path, index) => {
    const lines = decode(texts[index]).match(DEFINITION) ?? [];
    return [path, ...lines.map((line) => `  ${oneLine(line.replace(/\s*\{$/, ''), 160)}`)].join('\n');
  });
  return head(entries.join('\n'), ROOM.sharedSteps);
}
