/** The part of the screen that is drawn again and again. It never has more lines or columns than the terminal. */
import { projectedCost } from '../../model/projection.ts';
import { waitsOf } from '../../model/state.ts';
import { costText, count, dollars, oneLine } from '../../system/text.ts';
import { timeLeft } from '../status/eta.ts';
import { bar } from './bar.ts';
import { columnsOf, fit } from './layout.ts';
import { stepLines } from './steps.ts';
import { bold, dim, facts, projection, warning } from './style.ts';
import { elapsed, estimate, waitText } from './time.ts';
import type { ViewState } from './view-state.ts';

export const FRAME_MS = 160;

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

/** The progress line, the gaps around the steps, the cursor's line, and the latest event. */
const RESERVED_ROWS = 5;

export function frame(view: ViewState, now: number, { width, rows }: { width: number; rows: number }): string[] {
  if (!view.state.run.started) return [];
  const alerts = alertsOf(view, now);
  const room = Math.max(1, rows - RESERVED_ROWS - alerts.length);
  const steps = runningLines(view, now, width, room);
  const body = [...steps, ...draftLines(view, room - steps.length), ...alerts];
  const lines = ['', ...body, ...(body.length > 0 ? [''] : []), progressLine(view, now, width)];
  return lines.slice(-Math.max(1, rows - 1)).map((line) => fit(line, width));
}

function runningLines({ state }: ViewState, now: number, width: number, room: number): string[] {
  const all = [...state.steps.values()];
  // The gate goes first, so that it is the last to be left out.
  const steps = [...all.filter(({ kind }) => kind === 'gate'), ...all.filter(({ kind }) => kind !== 'gate')];
  const shown = steps.length > room ? steps.slice(0, room - 1) : steps;
  const lines = stepLines(shown, SPINNER[Math.floor(now / FRAME_MS) % SPINNER.length]!, now, width);
  return shown === steps ? lines : [...lines, dim(`  and ${steps.length - shown.length} more running`)];
}

function draftLines({ drafted, state }: ViewState, room: number): string[] {
  if (!drafted || !state.steps.has(drafted.step) || room < 2) return [];
  return [
    `  ${count(drafted.count, 'feature')} so far`,
    ...drafted.latest.slice(1 - room).map(({ id, title }) => `  ${dim('+')} ${oneLine(id)} ${dim(oneLine(title))}`),
  ];
}

function alertsOf({ state }: ViewState, now: number): string[] {
  const [{ run }, waits] = [state, waitsOf(state, now)];
  return [
    ...waits.map((wait) => `waiting ${waitText(wait, now)}`),
    ...(run.workers?.problem ? [oneLine(run.workers.problem)] : []),
    ...(run.stopping ? ['stopping when these have finished'] : []),
  ].map((text) => warning(`! ${text}`));
}

function progressLine({ state, pace, progress }: ViewState, now: number, width: number): string {
  const { spent, unknownCosts, started } = state.run;
  const { budget } = started!.limits;
  const tasks = [...state.tasks.values()];
  const asking = tasks.filter(({ blocked, skipped }) => blocked && !skipped).length;
  const aside = asking + tasks.filter(({ skipped }) => skipped).length;
  const remaining = progress ? progress.total - progress.passing - aside : 0;
  const [left, projected] = [timeLeft(pace, remaining, now), projectedCost(state.run, remaining)];
  const [text = ''] = facts(
    bold(progress ? `${progress.passing}/${progress.total} passing` : 'Planning'),
    asking > 0 && warning(`${asking} for you`),
    costText(spent, unknownCosts > 0).replace(/^unknown/, 'cost unknown') +
      (budget === undefined ? '' : dim(` of ${dollars(budget)}`)),
    projected !== undefined && projection(projected, budget),
    left === undefined ? dim(elapsed(now - started!.at)) : estimate(left),
  )(Infinity);
  const barWidth = Math.min(Math.floor(width / 4), width - columnsOf(text) - 1);
  return progress && barWidth > 3 ? `${bar(progress.passing, progress.total, barWidth)} ${text}` : text;
}
