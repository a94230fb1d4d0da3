/** What needs the person, and what waits behind it. */
import { commandOn } from '../../api/commands.ts';
import type { FeatureStatus, Request, Status } from '../../api/status.ts';
import { excerpt, listed, oneLine, plain } from '../../system/text.ts';
import { command, inFull } from './advice.ts';
import { indent, paragraphs, wrap } from './layout.ts';
import type { Page } from './page.ts';
import { bad, bold, dim, titled, warning } from './style.ts';

const MOST_ON_A_SCREEN = 5;
const LONGEST_TEXT = 2000;

export function requestLines({ needsYou, features }: Status, page: Page): string[] {
  if (needsYou.length === 0) return [];
  const shown = page.abridged ? needsYou.slice(0, MOST_ON_A_SCREEN) : needsYou;
  const rest = needsYou.slice(shown.length).map(({ id }) => oneLine(id));
  const behind = waitingBehind(features);
  return paragraphs(
    [bold(warning(`Needs you (${needsYou.length})`))],
    ...shown.map((request) => describe(request, behind([request.task]), page)),
    rest.length > 0 ? [...wrap(`Also ${listed(rest)}.`, page.width), inFull('pawl status', page)] : [],
  );
}

/** Finds the features that cannot start until the given ones pass, directly or through others. */
export function waitingBehind(features: FeatureStatus[]): (ids: string[]) => string[] {
  const dependents = new Map<string, string[]>(features.map(({ id }) => [id, []]));
  for (const { id, state, waitsFor = [] } of features)
    if (state !== 'skipped') for (const dependency of waitsFor) dependents.get(dependency)?.push(id);
  return (ids) => {
    const found = new Set(ids.flatMap((id) => dependents.get(id) ?? []));
    for (const id of found) for (const dependent of dependents.get(id)!) found.add(dependent);
    return [...found];
  };
}

function describe(
  { kind, task, id, title, asked, text, command: line }: Request,
  waiting: string[],
  page: Page,
): string[] {
  const question = kind === 'question';
  const width = page.width - 2;
  const heading = `${question ? warning('? question') : bad('✗ blocked')}  ${titled(task, title)}`;
  const log = commandOn('log', id);
  return [
    ...wrap(heading, page.width),
    ...indent(
      [
        ...(asked ? wrap(dim(`You asked: ${oneLine(asked, 400)}`), width) : []),
        ...wrap(excerpt(plain(text).trim(), LONGEST_TEXT), width),
        ...(waiting.length > 0 ? wrap(dim(`Waiting for it: ${oneLine(listed(waiting), 400)}`), width) : []),
        ...(question ? [] : [command(log, page)]),
        command(line, page),
      ],
      2,
    ),
  ];
}
