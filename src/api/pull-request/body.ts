import { head, oneLine } from '../../system/text.ts';
import { howProven, NOT_SPLIT, REVISIONS } from '../proof-words.ts';
import type { FeatureStatus, Status } from '../status.ts';

/** GitHub takes 65,536 characters. */
const LONGEST_BODY = 60_000;

export interface Described extends FeatureStatus {
  acceptance: string[];
}

/** Each criterion with its proof, and what is left. `remarks` are Pawl's own words. */
export function bodyOf(features: Described[], { needsYou }: Status, issues: string[], remarks: string[]): string {
  const isFinished = ({ state }: FeatureStatus): boolean => state === 'passing' || state === 'done';
  const left = features.filter((feature) => !isFinished(feature));
  const why = ({ id, state }: FeatureStatus): string => {
    const request = needsYou.find(({ task }) => task === id);
    return request ? `${request.kind}: ${request.text}` : state;
  };
  const sections = [
    ...issues.map((issue) => `${left.length > 0 ? 'Part of' : 'Closes'} #${issue}.`),
    ...remarks,
    left.length > 0 &&
      ['## Left to do', '', ...left.map((one) => `- [ ] ${text(one.title)} (${text(why(one))})`)].join('\n'),
    ...features.filter(isFinished).map(section),
  ];
  return `${head(sections.filter(Boolean).join('\n\n'), LONGEST_BODY)}\n`;
}

function section(feature: Described): string {
  const { title, state, acceptance, criteria, check, proof, revisions = [] } = feature;
  const lines = criteria
    ? criteria.map((one) => `- [x] ${text(one.text)} (${text(howProven(one, feature))})`)
    : acceptance.map((criterion) => `- ${text(criterion)}`);
  const failed =
    proof?.against === 'before'
      ? `It failed at ${proof.commit.slice(0, 7)}, without the work.`
      : 'It was seen to fail only against a blank app.';
  const facts =
    state === 'done'
      ? ['A chore: done, and not proven. It passed the existing checks.']
      : [
          `Its check, ${text(check!)}, passed${criteria ? '' : `, and is ${NOT_SPLIT}`}.`,
          proof && failed,
          ...revisions.map((one) => `${REVISIONS[one.kind]}${one.text ? `: ${text(one.text)}` : '.'}`),
        ];
  return [`## ${text(title)}`, lines.join('\n'), facts.filter(Boolean).join(' ')].filter(Boolean).join('\n\n');
}

/** Words of a plan or an agent mark nothing up, mention nobody and close no issue. */
function text(words: string): string {
  return oneLine(words, 500)
    .replace(/[\\`*_[\]<>&~|$]/g, '\\$&')
    .replace(/[@#](?=\w)|:(?=\/\/)/g, '$&\u200B');
}
