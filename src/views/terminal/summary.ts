import type { RunResult } from '../../api/build.ts';
import { costText, count, listed, plain } from '../../system/text.ts';
import { advice, command, withProject } from './advice.ts';
import { paragraphs } from './layout.ts';
import type { Page } from './page.ts';
import { caveatRows, featuresRow } from './plan-rows.ts';
import { requestLines } from './requests.ts';
import { bad, dim, facts, named, row } from './style.ts';
import { elapsed } from './time.ts';
import type { ViewState } from './view-state.ts';

const MOST_LANDED_NAMED = 12;

/** How a run ended. What the person must fix first is left to `complaint`. */
export function summary(result: RunResult, view: ViewState, page: Page): string[] {
  const totals = totalRows(result, view, page.width);
  if (result.exitStatus === 2) return totals;
  const { outcome, message, status } = result;
  const closing =
    outcome === 'blocked'
      ? `${message}\nWhen you have, run the same command again.`
      : message.replace(' Run the same', '\nRun the same');
  const details = row('Details', () => [command(outcome === 'done' ? 'pawl log' : 'pawl status', page)], page.width);
  return paragraphs(
    outcome === 'planned' ? totals : [...totals, ...details],
    requestLines(status, page),
    advice(closing, page),
  );
}

/** The cause and the fix, for standard error. A plan that is stuck on a question has both in that question. */
export function complaint({ message, status }: RunResult, page: Page): string {
  return plain(paragraphs(requestLines(status, page), [withProject(message, page.projectDir)]).join('\n'));
}

function totalRows({ status }: RunResult, { state: { run }, caught }: ViewState, width: number): string[] {
  const catches = [
    caught.check && bad(`${caught.check} false "done"`),
    caught.regression && bad(count(caught.regression, 'regression')),
    caught['tests-changed'] && bad(`${count(caught['tests-changed'], 'change')} to tests`),
  ].filter((text) => typeof text === 'string');
  const landed = listed([...new Set(run.landed)].map(named), MOST_LANDED_NAMED);
  const [now, ever] = [run, status].map(({ spent, unknownCosts }) => costText(spent, unknownCosts > 0));
  const time = run.started && run.ended ? ` in ${elapsed(run.ended.at - run.started.at)}` : '';
  return [
    ...featuresRow(status, width),
    ...(landed ? row('Landed', landed, width) : []),
    ...(catches.length > 0 ? row('Caught', facts(...catches, dim('kept off the branch')), width) : []),
    ...caveatRows(status, width),
    ...row('Spent', facts(now + time, ever !== now && dim(`${ever} over all runs`)), width),
  ];
}
