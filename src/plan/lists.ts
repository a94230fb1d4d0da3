import { NAMES, type Field } from './names.ts';
import type { Problems } from './problems.ts';
import type { Node } from './syntax.ts';

/** An array of features, or an object that holds them under their ids. */
export interface List {
  node: Node;
  /** Its members, without those that only group other features. */
  entries: Node[];
  /** Whether its place says that it holds features, whatever they look like. */
  named: boolean;
  /** Two members of one object with the same key, of which the second leads to this list. */
  repeat?: [Node, Node];
  /** For a tag that repeats an earlier one's numbers: its name, which goes in front of them. */
  tag?: string;
}

/**
 * Finds the lists of features among the personas, risks and change logs that plans also hold.
 * Adding `id` and `passes` to an entry must never change the choice, or adoption would change the plan.
 */
export function findLists(root: Node, problems: Problems): List[] {
  const all = (root.type === 'array' ? listsIn(root, true) : listsUnder(root, false, true)).filter(
    (list) => list.entries.length > 0,
  );
  const lists = all.filter(all.some((list) => list.named) ? isCertain : isLikely);
  for (const { repeat } of lists) if (repeat) problems.addRepeat(...repeat);
  nameTags(root, lists);
  return lists;
}

/** Task Master keeps lists side by side under tags, and numbers each from 1. */
function nameTags(root: Node, lists: List[]): void {
  const seen = new Set<string>();
  for (const tag of root.children.filter(isTag)) {
    const list = lists.find(({ node }) => tag.children.includes(node));
    const ids = list?.entries.map(({ children }) => String(children.find(({ key }) => key.name === 'id')?.value)) ?? [];
    if (ids.some((id) => /^\d+$/.test(id) && seen.has(id))) list!.tag = tag.key.text;
    else for (const id of ids) seen.add(id);
  }
}

/** One with `metadata` is a tag even under a name such as `verification` or `notes`. */
function isTag(node: Node): boolean {
  const holds = (name: string, type: Node['type']): boolean =>
    node.children.some((child) => child.key.name === name && child.type === type);
  return node.key.text !== '' && holds('tasks', 'array') && (holds('metadata', 'object') || !isOtherList(node));
}

function listsIn(node: Node, named: boolean): List[] {
  const isList = node.type === 'array' || (named && node.children.some(hasText));
  if (!isList) return listsUnder(node, named);
  // A list of plain strings is an overview, or ids that point at features.
  if (node.children.length > 0 && node.children.every((child) => child.type === 'literal')) return [];

  const own: List = { node, entries: [], named };
  const lists = [own];
  for (const member of node.children) {
    const inner = listsOfGroup(member, own);
    if (inner.length > 0) for (const list of inner) lists.push(list);
    else if (node.type === 'array' || member.type === 'object') own.entries.push(member);
  }
  return lists;
}

function listsUnder(object: Node, named: boolean, isRoot = false): List[] {
  const seen = new Map<string, Node>();
  return object.children.flatMap((child) => {
    // Inside `features`, a key such as `notes` is a category like any other.
    if (child.type === 'literal' || (!named && holdsNoFeatures(child) && !(isRoot && isTag(child)))) return [];
    const lists = listsIn(child, named || NAMES.lists.some((name) => child.key.name.endsWith(name)));
    for (const list of lists) if (seen.has(child.key.text)) list.repeat = [seen.get(child.key.text)!, child];
    seen.set(child.key.text, child);
    return lists;
  });
}

/** The lists that a member such as a phase holds. None if it is a feature itself, perhaps with sub-tasks. */
function listsOfGroup(member: Node, outer: List): List[] {
  if (member.type === 'array') return listsIn(member, outer.named);
  const amongGroups = NAMES.groups.includes(outer.node.key.name);
  if (!amongGroups && has(member, 'passes')) return [];

  const inner = listsUnder(member, false).filter(outer.named ? isTracked : isLikely);
  if (amongGroups || inner.some((list) => anyHas(list, 'passes'))) return inner;
  return has(member, 'acceptance') || (outer.named && has(member, 'status')) ? [] : inner;
}

/** Inside a named list an entry is presumed to be a feature, so an inner list needs more than its key. */
function isTracked(list: List): boolean {
  return isCertain(list) || (NAMES.possibleLists.includes(list.node.key.name) && anyHas(list, 'status'));
}

function isCertain(list: List): boolean {
  if (list.named || anyHas(list, 'passes')) return true;
  return !NAMES.groups.includes(list.node.key.name) && anyHas(list, 'status') && anyHas(list, 'acceptance');
}

function isLikely(list: List): boolean {
  if (isCertain(list) || NAMES.possibleLists.includes(list.node.key.name)) return true;
  return list.entries.some(hasText) && (anyHas(list, 'status') || anyHas(list, 'acceptance'));
}

function holdsNoFeatures(node: Node): boolean {
  return node.key.field === 'acceptance' || node.key.field === 'dependsOn' || isOtherList(node);
}

function isOtherList({ key }: Node): boolean {
  return NAMES.otherLists.includes(key.name);
}

function hasText(node: Node): boolean {
  return has(node, 'title') || has(node, 'description');
}

function anyHas(list: List, field: Field): boolean {
  return list.entries.some((entry) => has(entry, field));
}

function has(node: Node, field: Field): boolean {
  return node.children.some((child) => child.key.field === field);
}
