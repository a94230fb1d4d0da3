import type { NewFeature } from './feature.ts';
import { PRIORITIES, type Field } from './names.ts';
import { breakBefore, spaceBefore } from './splice.ts';
import type { Node } from './syntax.ts';
import { isBlank } from './values.ts';

/** For each field, a member that shows how the file writes it. */
type Examples = Partial<Record<Field, Node>>;

export function examplesIn(entries: Node[]): Examples {
  const examples: Examples = {};
  for (const entry of entries) {
    for (const member of entry.children.toReversed()) {
      const field = member.key.field;
      if (field && !isBlank(member)) examples[field] = member;
    }
  }
  return examples;
}

/** A feature under the file's own names. An empty field is written only if the file uses that field. */
export function inOwnWords(feature: NewFeature, examples: Examples): Record<string, unknown> {
  const { id, title, description, priority, dependsOn, acceptance } = feature;
  const asId = (text: string): string | number =>
    typeof examples.id?.value === 'number' && /^(0|[1-9]\d{0,14})$/.test(text) ? Number(text) : text;
  const titleExample = examples.title ?? (description ? undefined : examples.description);

  const record: Record<string, unknown> = { [examples.id?.key.text ?? 'id']: asId(id) };
  record[titleExample?.key.text ?? 'title'] = title;
  if (description) record[examples.description?.key.text ?? 'description'] = description;
  if (feature.kind) record[examples.kind?.key.text ?? 'kind'] = feature.kind;
  if (priority !== undefined)
    record[examples.priority?.key.text ?? 'priority'] = asPriority(priority, examples.priority);
  if (dependsOn.length > 0 || examples.dependsOn)
    record[examples.dependsOn?.key.text ?? 'depends_on'] = dependsOn.map(asId);
  if (acceptance.length > 0 || examples.acceptance) record[examples.acceptance?.key.text ?? 'acceptance'] = acceptance;
  record[examples.passes?.key.text ?? 'passes'] = false;
  return record;
}

function asPriority(priority: number, example: Node | undefined): string | number {
  if (typeof example?.value !== 'string' || /^\s*-?\d/.test(example.value)) return priority;
  if (!/^p-?\d/i.test(example.value)) return PRIORITIES[priority]?.[0] ?? priority;
  return Number.isSafeInteger(priority) && priority >= 0 ? `P${priority}` : priority;
}

/** Writes a value with the line breaks, indentation and spacing that `model` has in `text`. */
export function layOutLike(value: unknown, model: Node, text: string): string {
  const first = model.children[0]!;
  const inner = breakBefore(text, first.keyStart);
  if (inner) {
    const outer = breakBefore(text, model.end - 1) ?? inner.replace(/[ \t]+/, '');
    const step = inner.slice(outer.length);
    return toJson(value, '\t').replace(/\n(\t*)/g, (_, tabs: string) => outer + step.repeat(tabs.length));
  }
  if (!spaceBefore(text, first.start)) return toJson(value);

  const padding = text[model.start + 1] === ' ' ? ' ' : '';
  const members = toJson(value, '\t').replace(/(,?)\n\t*/g, (_, comma: string) => comma && ', ');
  return `{${padding}${members.slice(1, -1)}${padding}}`;
}

/** A literal U+FFFD would make the plan look as if it were not UTF-8. */
export function toJson(value: unknown, indent?: string): string {
  return JSON.stringify(value, null, indent).replaceAll('\uFFFD', '\\ufffd');
}
