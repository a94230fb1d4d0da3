import type { Entry, Mention } from './entry.ts';
import { nearest } from './nearest.ts';
import { quote, type Problems } from './problems.ts';
import { meansNothing } from './values.ts';

/** Puts a tag in front of its list's numbers, wherever the list's entries mention them. */
export function withTag(entries: Entry[], tag: string | undefined): Entry[] {
  if (tag === undefined) return entries;
  const own = new Set(entries.map(({ id }) => id?.id));
  const tagged = ({ id, offset }: Mention): Mention => ({
    id: /^[\d.]+$/.test(id) && own.has(parentOf(id)) ? `${tag}-${id}` : id,
    offset,
  });
  return entries.map((entry) => ({
    ...entry,
    id: entry.id && tagged(entry.id),
    dependsOn: entry.dependsOn.map(tagged),
  }));
}

/** `3.1` is a sub-task of `3`. */
function parentOf(id: string): string {
  return id.replace(/(?<=\d)\.\d+$/, '');
}

/** The id of each entry: its own, or else one made from its position. */
export function assignIds(entries: Entry[], problems: Problems): string[] {
  const given = new Map<string, Mention>();
  for (const { id: mention } of entries) {
    if (!mention) continue;
    const { id, offset } = mention;
    const fault = faultOf(id);
    const first = given.get(id);
    if (fault) problems.add(offset, () => `The id ${quote(id)} ${fault}. Choose another.`);
    else if (first) {
      problems.add(
        offset,
        () => `The id ${quote(id)} is already used at ${problems.place(first.offset)}. Give each feature its own.`,
      );
    } else given.set(id, mention);
  }

  return entries.map((entry, index) => {
    if (entry.id) return entry.id.id;
    const plain = `F${String(index + 1).padStart(3, '0')}`;
    let id = plain;
    for (let suffix = 2; given.has(id); suffix++) id = `${plain}-${suffix}`;
    return id;
  });
}

function faultOf(id: string): string | undefined {
  if (id === '') return 'is empty';
  if (/\p{Cc}/u.test(id)) return 'holds a control character';
  return id.startsWith('pawl:') ? 'starts with "pawl:", which is reserved' : undefined;
}

/** The ids that an entry depends on, each once. */
export function resolveDependencies(entry: Entry, ids: ReadonlySet<string>, problems: Problems): string[] {
  const found: string[] = [];
  for (const { id: written, offset } of entry.dependsOn) {
    // An id may hold a comma or be "none", so these readings come second.
    for (const id of ids.has(written) ? [written] : written.split(/\s*,\s*/)) {
      if (ids.has(id)) found.push(id);
      else if (ids.has(parentOf(id))) found.push(parentOf(id));
      else if (!meansNothing(id)) problems.add(offset, () => explainUnknown(id, ids));
    }
  }
  return found.length > 1 ? [...new Set(found)] : found;
}

function explainUnknown(id: string, ids: Iterable<string>): string {
  const near = nearest(id, ids);
  const fix = near ? `Did you mean ${quote(near)}?` : 'Name the id of a feature, or remove it.';
  return `The dependency ${quote(id)} is not the id of any feature. ${fix}`;
}
