/** Fitting text to columns. It may hold Pawl's own colours, so anyone else's text has to be made plain first. */
import { createRequire } from 'node:module';
import { stripVTControlCharacters } from 'node:util';
import type StringWidth from 'string-width';
import type WrapAnsi from 'wrap-ansi';

// These two spend 30 ms on Unicode tables when they load, and most output needs neither.
const load = createRequire(import.meta.url);
const stringWidth: typeof StringWidth = (...args) => load('string-width').default(...args);
const wrapAnsi: typeof WrapAnsi = (...args) => load('wrap-ansi').default(...args);

/** With less room than this beside a label, the text goes under it. */
const NARROWEST_COLUMN = 30;

/** ASCII and Pawl's own marks. Most lines hold nothing else, and need no costly splitting into graphemes. */
const NARROW = /^[ -~·•…→✓✗\u2500-\u257f\u2800-\u28ff]*$/;

export function columnsOf(line: string): number {
  if (NARROW.test(line)) return line.length;
  const bare = stripVTControlCharacters(line);
  return NARROW.test(bare) ? bare.length : stringWidth(bare);
}

/** Cuts one line to at most `width` columns. */
export function fit(line: string, width: number): string {
  if (columnsOf(line) <= width) return line;
  return width < 3 ? '' : `${wrapAnsi(line, width - 1, { hard: true, wordWrap: false, trim: false }).split('\n')[0]}…`;
}

export function pad(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - columnsOf(text)));
}

export function widest(texts: string[], most: number): number {
  return texts.reduce((width, text) => Math.min(most, Math.max(width, columnsOf(text))), 0);
}

/** A line that is too long goes on at its own indentation, so that logs and code keep their shape. */
export function wrap(text: string, width: number): string[] {
  return text
    .replaceAll('\t', '  ')
    .split('\n')
    .flatMap((line) => {
      if (columnsOf(line) <= width) return line;
      const margin = Math.min(line.length - line.trimStart().length, width >> 1);
      return indent(wrapAnsi(line, width - margin, { hard: true }).split('\n'), margin);
    });
}

/** Fills lines with items, and breaks none of them. */
export function pack(items: string[], separator: string, width: number): string[] {
  const lines: string[] = [];
  const gap = columnsOf(separator);
  let room = 0;
  for (const item of items) {
    const needed = columnsOf(item);
    const fits = needed + gap <= room;
    lines.push(fits ? `${lines.pop()}${separator}${item}` : item);
    room = fits ? room - needed - gap : width - needed;
  }
  return lines;
}

/** Text to wrap, or a function that lays itself out in the room that there is. */
export type Body = string | ((width: number) => string[]);

/** A label, with its text in a column to the right. */
export function hang(label: string, body: Body, width: number): string[] {
  const layOut = typeof body === 'string' ? (room: number): string[] => wrap(body, room) : body;
  const margin = columnsOf(label);
  if (margin > 4 && width - margin < NARROWEST_COLUMN) return [label.trim(), ...indent(layOut(width - 2), 2)];
  const [first = '', ...rest] = layOut(width - margin);
  return [label + first, ...indent(rest, margin)];
}

export function indent(lines: string[], columns: number): string[] {
  return lines.map((line) => line && ' '.repeat(columns) + line);
}

/** Puts an empty line between the sections that have something to say. */
export function paragraphs(...sections: string[][]): string[] {
  return sections.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines));
}
