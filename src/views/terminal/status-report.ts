import type { Status } from '../../api/status.ts';
import { costText, count, dollars, listed, oneLine, shellWord } from '../../system/text.ts';
import { awaitingAgent } from '../status/phrases.ts';
import { advice, command } from './advice.ts';
import { featureList } from './feature-list.ts';
import { paragraphs } from './layout.ts';
import type { Page } from './page.ts';
import { caveatRows, featuresRow, idsOf } from './plan-rows.ts';
import { requestLines } from './requests.ts';
import { stepLines } from './steps.ts';
import { accent, facts, projection, row, warning } from './style.ts';
import { estimate, moment, waitText } from './time.ts';

/** What the journal adds to a Status. */
export interface Outlook {
  now: number;
  timeLeft?: number;
  /** The last run has no ending. */
  killed?: boolean;
}

export function statusReport(status: Status, outlook: Outlook, page: Page): string[] {
  const { width } = page;
  return paragraphs(
    requestLines(status, page),
    [
      ...featuresRow(status, width),
      ...row('Spent', costText(status.spent, status.unknownCosts > 0), width),
      ...(status.running ? liveRows(status, outlook, page) : restingRows(status, outlook, page)),
      ...nextRows(status, page),
      ...caveatRows(status, width),
    ],
    stepLines(status.steps, '•', outlook.now, width),
    featureList(status.features, page),
  );
}

function liveRows({ waiting, workers, projected, steps }: Status, { now, timeLeft }: Outlook, page: Page): string[] {
  const { width } = page;
  const { machines = [], problem } = workers ?? {};
  const untaken = steps.filter(({ attached }) => attached?.taken === false).length;
  return [
    ...row('Run', facts(accent('running'), timeLeft !== undefined && estimate(timeLeft)), width),
    ...(projected
      ? row(
          'Projected',
          facts(
            projection(projected.usd, projected.budget),
            projected.budget !== undefined && `${dollars(projected.budget)} budget`,
          ),
          width,
        )
      : []),
    ...waiting.flatMap((wait) => row('Waiting', warning(waitText(wait, now)), width)),
    ...(untaken > 0 ? row('Waiting', (room) => advice(awaitingAgent(untaken), { ...page, width: room }), width) : []),
    ...(machines.length > 0 ? row('Workers', oneLine(listed(machines, 10), 300), width) : []),
    ...(problem ? row('Workers', (room) => advice(problem, { ...page, width: room }), width) : []),
  ];
}

function restingRows({ lastRun }: Status, { now, killed }: Outlook, page: Page): string[] {
  if (!lastRun) return row('Run', killed ? warning('not running: the last run was killed') : 'not started', page.width);
  const heading = `not running: the last run ended at ${moment(lastRun.at, now)}`;
  // The other endings only repeat the counts, which may have changed since.
  const telling = !['done', 'planned', 'blocked'].includes(lastRun.outcome);
  const text = telling ? `${heading}\n${lastRun.message}` : heading;
  return row('Run', (width) => advice(text, { ...page, width }), page.width);
}

function nextRows({ branch, features, running, total, needsYou }: Status, page: Page): string[] {
  const todo = features.filter(({ state }) => state === 'todo');
  const ready = todo.some(({ waitsFor }) => !waitsFor) || features.some(({ state }) => state === 'claimed');
  if (ready || (total === 0 && needsYou.length === 0))
    return running
      ? []
      : row('Next', () => [command(`pawl run${branch ? ` --branch ${shellWord(branch)}` : ''}`, page)], page.width);
  if (todo.length === 0) return [];
  const awaited = new Set(todo.flatMap(({ waitsFor = [] }) => waitsFor));
  const roots = features.filter(({ id, state }) => awaited.has(id) && state !== 'todo');
  const causes = idsOf(roots).map((id, index) => `${id} (${roots[index]!.state})`);
  const waits = `${count(todo.length, 'feature')} ${todo.length === 1 ? 'waits' : 'wait'}`;
  return row('Next', `Nothing is ready: ${waits} for ${listed(causes)}.`, page.width);
}
