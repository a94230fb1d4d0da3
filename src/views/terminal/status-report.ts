import type { Status } from '../../api/status.ts';
import { costText, dollars, listed, oneLine } from '../../system/text.ts';
import { lastWordsOf, nextOf } from '../status/standing.ts';
import { advice } from './advice.ts';
import { featureList } from './feature-list.ts';
import { paragraphs } from './layout.ts';
import type { Page } from './page.ts';
import { caveatRows, featuresRow } from './plan-rows.ts';
import { requestLines } from './requests.ts';
import { stepLines } from './steps.ts';
import { accent, dim, facts, projection, row, warning } from './style.ts';
import { estimate, moment, waitText } from './time.ts';

/** What the journal adds to a Status. */
export interface Outlook {
  now: number;
  timeLeft?: number;
}

export function statusReport(status: Status, outlook: Outlook, page: Page): string[] {
  const { width } = page;
  return paragraphs(
    requestLines(status, page),
    [
      ...featuresRow(status, width),
      ...row('Spent', costText(status.spent, status.unknownCosts > 0), width),
      ...(status.running ? liveRows(status, outlook, page) : restingRows(status, outlook, page)),
      ...adviceRow('Next', nextOf(status), page),
      ...messageRows(status, page),
      ...caveatRows(status, width),
    ],
    stepLines(status.steps, '•', outlook.now, width),
    featureList(status.features, page),
  );
}

function liveRows({ waiting, workers, projected, stopping }: Status, { now, timeLeft }: Outlook, page: Page): string[] {
  const { width } = page;
  const { machines = [], problem } = workers ?? {};
  return [
    ...row(
      'Run',
      facts(accent(stopping ? 'stopping' : 'running'), timeLeft !== undefined && estimate(timeLeft)),
      width,
    ),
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
    ...(machines.length > 0 ? row('Workers', oneLine(listed(machines, 10), 300), width) : []),
    ...adviceRow('Workers', problem, page),
  ];
}

function restingRows(status: Status, { now }: Outlook, page: Page): string[] {
  const { lastRun, killedAt } = status;
  if (killedAt)
    return row('Run', warning(`not running: the last run was killed, after ${moment(killedAt, now)}`), page.width);
  if (!lastRun) return row('Run', 'not started', page.width);
  const heading = `not running: the last run ended at ${moment(lastRun.at, now)}`;
  return adviceRow('Run', [heading, lastWordsOf(status)].filter(Boolean).join('\n'), page);
}

function messageRows({ messages }: Status, { width }: Page): string[] {
  const lines = messages.map(
    ({ id, text, withdrawn }) => `${dim(id)} ${withdrawn ? dim('(withdrawn) ') : ''}${oneLine(text, 100)}`,
  );
  return lines.length > 0 ? row('From you', lines.join('\n'), width) : [];
}

function adviceRow(label: string, text: string | undefined, page: Page): string[] {
  return text ? row(label, (width) => advice(text, { ...page, width }), page.width) : [];
}
