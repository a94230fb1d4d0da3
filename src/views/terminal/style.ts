/** The look that every report shares. `styleText` honours NO_COLOR and FORCE_COLOR, and leaves a pipe plain. */
import { styleText } from 'node:util';
import { choreOf, nameOf } from '../../model/chores.ts';
import { dollars, oneLine } from '../../system/text.ts';
import { hang, pack, type Body } from './layout.ts';

export type Paint = (text: string) => string;

function paint(format: Parameters<typeof styleText>[0]): Paint {
  return (text) => text && styleText(format, text);
}

export const bold = paint('bold');
export const dim = paint('dim');
export const good = paint('green');
export const bad = paint('red');
export const warning = paint('yellow');
export const accent = paint('cyan');

const LABEL_WIDTH = 10;

/** One fact of a summary. Labels line up on their right edge. */
export function row(label: string, body: Body, width: number): string[] {
  return hang(`${dim(label.padStart(LABEL_WIDTH))}  `, body, width);
}

/** Short facts in a row. What is not text is left out. */
export function facts(...items: (string | false | undefined)[]): (width: number) => string[] {
  const given = items.filter((item): item is string => Boolean(item));
  return (width) => pack(given, dim(' · '), width);
}

/** A task by the name that the person types. */
export function named(task: string): string {
  return oneLine(nameOf(task));
}

export function titled(task: string, title: string): string {
  return choreOf(task) ? oneLine(title) : `${bold(named(task))}: ${oneLine(title)}`;
}

export function shortCommit(commit: string): string {
  return oneLine(commit).slice(0, 7);
}

/** What the plan will cost, as a warning if the budget will not do. */
export function projection(usd: number, budget = Infinity): string {
  return (usd > budget ? warning : dim)(`about ${dollars(usd)} in all`);
}
