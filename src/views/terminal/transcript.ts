import type { TranscriptEntry } from '../../protocol/job.ts';
import { count, oneLine, plain } from '../../system/text.ts';
import { readOn } from '../status/transcript.ts';
import { wrap } from './layout.ts';
import type { Page } from './page.ts';
import { accent, bad, dim, warning, type Paint } from './style.ts';

/** How each kind of entry looks, and how many of its lines a screen gets. */
const KINDS: Record<TranscriptEntry['kind'], { mark: string; paint: Paint; most: number }> = {
  prompt: { mark: '>', paint: dim, most: 4 },
  text: { mark: ' ', paint: String, most: Infinity },
  output: { mark: ' ', paint: String, most: 60 },
  tool: { mark: '→', paint: accent, most: 4 },
  result: { mark: ' ', paint: dim, most: 8 },
  pawl: { mark: '!', paint: warning, most: Infinity },
};

/** Every line is behind a gutter, so that an agent's words cannot pass for Pawl's. */
export function transcriptLines(entries: TranscriptEntry[], { width, abridged }: Page): string[] {
  const inOrder = readOn([], entries).flatMap((entry) => (entry.result ? [entry, entry.result] : entry));
  return inOrder.flatMap(({ kind, tool, text, failed }) => {
    const { mark, paint, most } = { ...KINDS[kind], ...(failed && { mark: '✗', paint: bad }) };
    const lines = wrap(`${tool && kind === 'tool' ? `${oneLine(tool)} ` : ''}${plain(text)}`.trimEnd(), width - 4);
    const gutter = `${dim('│')} ${paint(mark)} `;
    return (abridged ? abridge(lines, most) : lines).map((line) => (gutter + paint(line)).trimEnd());
  });
}

function abridge(lines: string[], most: number): string[] {
  if (lines.length <= most + 1) return lines;
  return [...lines.slice(0, most / 2), `… ${count(lines.length - most, 'line')} …`, ...lines.slice(-most / 2)];
}
