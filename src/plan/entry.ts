import type { Feature } from './feature.ts';
import { fold, NAMES, type Field } from './names.ts';
import { quote, type Problems } from './problems.ts';
import type { Node } from './syntax.ts';
import { criteriaOf, doneOf, idOf, isBlank, meansNothing, priorityOf, textOf } from './values.ts';

/** An id as the file gives it. */
export interface Mention {
  id: string;
  offset: number;
}

/** What one member of a list says by itself, before it is compared with the others. */
export interface Entry {
  id: Mention | undefined;
  title: string;
  description: string;
  priority: number | undefined;
  dependsOn: Mention[];
  acceptance: string[];
  steps: string[];
  passes: boolean;
  cancelled: boolean;
  kind: Feature['kind'];
}

export interface Source {
  text: string;
  problems: Problems;
}

type Fields = Partial<Record<Field, Node[]>>;

export function readEntry(node: Node, source: Source): Entry {
  const fields = fieldsOf(node, source);
  const titles = fields.title?.map(textOf).filter(Boolean) ?? [];
  const descriptions = fields.description?.map(textOf).filter(Boolean) ?? [];
  const title = titles.shift() ?? descriptions.shift() ?? '';
  if (!title) {
    source.problems.add(node.start, () => 'This feature has no text. Make it an object with a "title".');
  }
  return {
    id: readId(node, fields, source),
    title,
    description: descriptions[0] ?? titles[0] ?? '',
    priority: readPriority(fields, source),
    dependsOn: agreed(fields.dependsOn, (list) => readDependencies(list, source), idsOf, source) ?? [],
    acceptance: readCriteria(fields),
    steps: fields.acceptance?.filter(({ key }) => NAMES.steps.includes(key.name)).flatMap(criteriaOf) ?? [],
    kind: (['fix', 'chore'] as const).find((kind) => fields.kind?.some((node) => fold(textOf(node)) === kind)),
    passes: agreed(fields.passes ?? fields.status, (mark) => readDone(mark, source), String, source) ?? false,
    cancelled: fields.status?.some((mark) => NAMES.cancelled.includes(fold(textOf(mark)))) ?? false,
  };
}

/** The members that Pawl knows and that say something, each field's preferred name first. */
function fieldsOf(node: Node, { text, problems }: Source): Fields {
  const fields: Fields = {};
  const { children } = node;
  for (const child of children) {
    const { field, name } = child.key;
    if (!field) continue;
    let first = 0;
    while (children[first]!.key.name !== name) first++;
    const twin = children[first]!;
    if (twin !== child) {
      // Two equal `passes` would disagree as soon as Pawl flipped one.
      if (field !== 'passes' && text.slice(twin.start, twin.end) === text.slice(child.start, child.end)) continue;
      problems.addRepeat(twin, child);
    } else if (!isBlank(child) || (name === 'id' && child.value !== null)) {
      const names = NAMES[field];
      fields[field] = fields[field]
        ? [...fields[field], child].sort((a, b) => names.indexOf(a.key.name) - names.indexOf(b.key.name))
        : [child];
    }
  }
  return fields;
}

/** The value of a field that may go by several names at once, as long as they all mean the same. */
function agreed<T>(
  nodes: Node[] | undefined,
  read: (node: Node) => T | undefined,
  meaning: (value: T) => string,
  { problems }: Source,
): T | undefined {
  let first: { node: Node; value: T } | undefined;
  for (const node of nodes ?? []) {
    const value = read(node);
    if (value === undefined) continue;
    if (first && meaning(first.value) !== meaning(value)) {
      const { key, keyStart } = first.node;
      problems.add(
        node.keyStart,
        () =>
          `${quote(node.key.text)} disagrees with ${quote(key.text)} at ${problems.place(keyStart)}. Keep one of the two.`,
      );
    }
    first ??= { node, value };
  }
  return first?.value;
}

function readId(node: Node, fields: Fields, source: Source): Mention | undefined {
  const given = fields.id?.[0];
  if (!given) return node.key.text ? { id: node.key.text, offset: node.keyStart } : undefined;
  return readMention(given, source);
}

function readMention(node: Node, source: Source): Mention | undefined {
  const id = idOf(node, source.text);
  return id === undefined ? refuse(node, 'an id', 'a string or a number', source) : { id, offset: node.start };
}

function readDependencies(list: Node, source: Source): Mention[] | undefined {
  const mentions: Mention[] = [];
  for (const item of list.type === 'array' ? list.children : [list]) {
    const mention = !isBlank(item) && readMention(item.children.find(({ key }) => key.name === 'id') ?? item, source);
    if (mention) mentions.push(mention);
  }
  return mentions.length > 0 ? mentions : undefined;
}

function idsOf(mentions: Mention[]): string {
  return JSON.stringify(mentions.map(({ id }) => id).sort());
}

function readPriority(fields: Fields, source: Source): number | undefined {
  const node = fields.priority?.[0];
  if (!node || (typeof node.value === 'string' && meansNothing(node.value))) return undefined;
  return priorityOf(node) ?? refuse(node, 'a priority', 'a number, or critical, high, medium or low', source);
}

function readDone(node: Node, source: Source): boolean | undefined {
  const fix =
    node.key.name === 'passes' ? 'true or false' : '"done" or "todo", or add "passes": true or false beside it';
  return doneOf(node) ?? refuse(node, 'done or not done', fix, source);
}

/** Steps and criteria side by side are two parts of one demand, so neither is dropped. */
function readCriteria(fields: Fields): string[] {
  const lists = fields.acceptance?.map(criteriaOf) ?? [[]];
  return lists.reduce((all, more) => all.concat(more.filter((criterion) => !all.includes(criterion))));
}

function refuse(node: Node, what: string, fix: string, { text, problems }: Source): undefined {
  const found = typeof node.value === 'string' ? node.value : text.slice(node.start, node.end);
  problems.add(node.start, () => `Cannot read ${quote(found)} as ${what}. Write ${fix}.`);
}
