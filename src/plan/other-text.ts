import { findLists } from './lists.ts';
import { NAMES } from './names.ts';
import type { Plan } from './parse.ts';
import { Problems } from './problems.ts';
import { readTree, type Node } from './syntax.ts';

/** What a feature's entry says in fields that Pawl has no use for itself, such as `details` or its sub-tasks. */
export function otherTextOf({ file, text, features, byId, spots }: Plan, id: string): string {
  const feature = byId.get(id)!;
  const problems = new Problems(file, text);
  const entries = findLists(readTree(text, problems), problems).flatMap((list) => list.entries);
  const isTold = ({ key, value }: Node): boolean =>
    key.field === 'title' || key.field === 'description'
      ? [feature.title, feature.description].includes(String(value).trim()) || value === undefined
      : key.field !== undefined;
  const { firstKey } = spots[features.indexOf(feature)]!;
  return entries
    .find(({ children }) => children[0]!.keyStart === firstKey)!
    .children.filter((member) => !isTold(member))
    .flatMap((member) => linesOf(member, ''))
    .join('\n');
}

function linesOf({ type, key, value, children }: Node, indent: string): string[] {
  if (NAMES.bookkeeping.includes(key.name) || key.field === 'status' || key.field === 'passes') return [];
  const label = `${indent}${key.text ? `${key.text}:` : '-'}`;
  if (type === 'literal') return typeof value === 'string' && value.trim() ? [`${label} ${value.trim()}`] : [];
  const lines = children.flatMap((child) => linesOf(child, `${indent}  `));
  return lines.length > 0 ? [label, ...lines] : [];
}
