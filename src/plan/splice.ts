import type { Span } from './syntax.ts';

/** Puts `text` in place of a span, which is empty for an insertion. */
export interface Splice extends Span {
  text: string;
}

const REST_OF_LINE = /[ \t]*(,)?(?:[ \t]*(?:\/\/[^\r\n]*|\/\*(?:(?!\*\/).)*\*\/))?[ \t]*(?=[\r\n])/y;

export function applySplices(text: string, splices: Splice[]): string {
  const pieces: string[] = [];
  let copied = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    pieces.push(text.slice(copied, splice.start), splice.text);
    copied = splice.end;
  }
  return pieces.join('') + text.slice(copied);
}

export function insertAt(offset: number, text: string): Splice {
  return { start: offset, end: offset, text };
}

/** Adds members after the last one of an object or array. A comment at the end of its line stays on that line. */
export function insertAfter(text: string, lastEnd: number, gap: string, members: string[]): Splice[] {
  const added = members.map((member) => gap + member).join(',');
  REST_OF_LINE.lastIndex = lastEnd;
  const rest = /[\r\n]/.test(gap) && REST_OF_LINE.exec(text);
  if (!rest) return [insertAt(lastEnd, `,${added}`)];

  const [skipped, trailingComma] = rest;
  const lineEnd = lastEnd + skipped.length;
  return trailingComma ? [insertAt(lineEnd, `${added},`)] : [insertAt(lastEnd, ','), insertAt(lineEnd, added)];
}

/** The line break and indentation before `offset`, if what stands there starts a line. */
export function breakBefore(text: string, offset: number): string | undefined {
  let start = offset - 1;
  while (text[start] === ' ' || text[start] === '\t') start--;
  if (text[start] !== '\n' && text[start] !== '\r') return undefined;
  return text.slice(text.startsWith('\r\n', start - 1) ? start - 1 : start, offset);
}

/** The space between a colon and the value at `offset`, which minified files lack. */
export function spaceBefore(text: string, offset: number): string {
  return text[offset - 1] === ':' ? '' : ' ';
}
