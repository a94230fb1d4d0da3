import type { FeatureState, FeatureStatus } from '../../api/status.ts';
import { criteriaIn } from '../../protocol/cases.ts';
import { count, listed, oneLine } from '../../system/text.ts';
import { inFull } from './advice.ts';
import { criteriaLines } from './criteria.ts';
import { columnsOf, fit, hang, pack, pad, widest } from './layout.ts';
import type { Page } from './page.ts';
import { idsOf } from './plan-rows.ts';
import { accent, bad, dim, good, shortCommit, warning, type Paint } from './style.ts';

/** A longer plan is listed by its ids alone. */
const MOST_TITLED = 40;
const LINES_A_STATE = 2;

const STATES: Record<FeatureState, [mark: string, paint: Paint]> = {
  blocked: ['✗', bad],
  working: ['•', accent],
  claimed: ['!', warning],
  skipped: ['-', dim],
  todo: ['·', dim],
  done: ['✓', dim],
  passing: ['✓', good],
};

export function featureList(features: FeatureStatus[], page: Page): string[] {
  return features.length > MOST_TITLED ? byState(features, page) : oneByOne(features, page);
}

function label(state: FeatureState): string {
  const [mark, paint] = STATES[state];
  return `${paint(`${mark} ${state.padEnd(8)}`)}  `;
}

function oneByOne(features: FeatureStatus[], page: Page): string[] {
  const { width } = page;
  const criteria = features.flatMap((feature) => feature.criteria ?? []).length;
  const hasRoom = !page.abridged || features.length + criteria <= MOST_TITLED;
  const ids = idsOf(features);
  const idWidth = widest(ids, 24);
  const lines = features.flatMap((feature, index) => {
    const start = `${label(feature.state)}${pad(ids[index]!, idWidth)}  `;
    const note = fit(noteOn(feature), Math.floor(width / 3));
    const room = width - columnsOf(start) - columnsOf(note) - (note ? 2 : 0);
    const title = fit(oneLine(feature.title), room);
    const parts = hasRoom ? criteriaLines(feature, width, { indent: 4 }) : [];
    const isShown = (text: string): boolean => parts.length > 0 && criteriaIn(text).length > 0;
    const verdicts = (feature.judged ?? [])
      .filter((text) => !isShown(text))
      .flatMap((text) => hang(dim('judged  '.padStart(20)), oneLine(text, 400), width));
    return [(room > 0 ? `${start}${pad(title, room)}  ${note}` : start).trimEnd(), ...parts, ...verdicts];
  });
  return hasRoom || criteria === 0 ? lines : [...lines, inFull('pawl status', page)];
}

function noteOn({ reworded, proof, flaky, commit, waitsFor, attempts }: FeatureStatus): string {
  return [
    reworded && warning('reworded'),
    proof?.against === 'blank' && warning('weak proof'),
    flaky && warning('flaky'),
    commit && dim(shortCommit(commit)),
    waitsFor && dim(`waits for ${oneLine(listed(waitsFor, 2))}`),
    attempts && dim(count(attempts, 'failed attempt')),
  ]
    .filter(Boolean)
    .join(' ');
}

/** Every line names its state, so that a search for an id finds that too. */
function byState(features: FeatureStatus[], page: Page): string[] {
  const groups = (Object.keys(STATES) as FeatureState[]).map((state) => {
    const ids = idsOf(features.filter((feature) => feature.state === state));
    const start = label(state);
    return pack(ids, '  ', page.width - columnsOf(start) - 2).map((line) => start + line);
  });
  if (!page.abridged || groups.every((lines) => lines.length <= LINES_A_STATE)) return groups.flat();
  const abridge = (lines: string[]): string[] =>
    lines.length > LINES_A_STATE ? [...lines.slice(0, LINES_A_STATE - 1), `${lines[LINES_A_STATE - 1]} …`] : lines;
  return [...groups.flatMap(abridge), inFull('pawl status', page)];
}
