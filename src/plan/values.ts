import { fold, NAMES, PRIORITIES } from './names.ts';
import type { Node } from './syntax.ts';

/** Null and blank text say the same as leaving the key out. */
export function isBlank({ value }: Node): boolean {
  return value === null || (typeof value === 'string' && value.trim() === '');
}

/** A word such as "n/a", typed where there is nothing to give. */
export function meansNothing(text: string): boolean {
  return NAMES.nothing.includes(fold(text));
}

export function idOf({ value, start, end }: Node, text: string): string | undefined {
  if (typeof value === 'string') return value.trim();
  if (typeof value !== 'number') return undefined;
  // As numbers, 1.1 and 1.10 would be the same id.
  return Number.isSafeInteger(value) ? String(value) : text.slice(start, end);
}

/** A string, or an array of them, which is how people write several lines in JSON. */
export function textOf({ type, value, children }: Node): string {
  if (type === 'array') return children.map(textOf).join('\n').trim();
  return typeof value === 'string' || typeof value === 'number' ? String(value).trim() : '';
}

export function doneOf({ value }: Node): boolean | undefined {
  if (typeof value === 'boolean') return value;
  const word = fold(String(value));
  if (NAMES.done.includes(word)) return true;
  return NAMES.notDone.includes(word) || NAMES.cancelled.includes(word) ? false : undefined;
}

export function priorityOf({ value }: Node): number | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? value : undefined;
  if (typeof value !== 'string') return undefined;
  const digits = /^(?:p-?)?(-?\d+(?:\.\d+)?)(?![\d.,])/i.exec(value.trim())?.[1];
  if (digits) return Number(digits);
  const word = fold(value);
  const rank = PRIORITIES.findIndex((words) => words.includes(word));
  return rank < 0 ? undefined : rank;
}

export function criteriaOf(node: Node): string[] {
  if (node.type === 'literal') return [textOf(node)].filter(Boolean);

  const parts = node.children.filter(isWording);
  if (parts.some((part) => part.type !== 'literal')) return parts.flatMap(criteriaOf);
  if (node.type === 'array' || parts.length < 2) return parts.map(textOf);
  return [parts.map((part) => `${part.key.text.toLowerCase()}: ${textOf(part)}`).join('; ')];
}

/** Ticking a criterion off or renumbering it must not count as rewording it. */
function isWording(part: Node): boolean {
  const field = part.key.field;
  if (field === 'passes' || field === 'status' || NAMES.criterionLabels.includes(part.key.name)) return false;
  if (part.key.name === 'step' && typeof part.value === 'number') return false;
  return part.type !== 'literal' || textOf(part) !== '';
}
