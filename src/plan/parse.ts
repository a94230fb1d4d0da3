import { UserError } from '../system/errors.ts';
import { shellWord } from '../system/text.ts';
import { readEntry } from './entry.ts';
import type { Feature } from './feature.ts';
import { findCycles } from './graph.ts';
import { assignIds, resolveDependencies, withTag } from './ids.ts';
import { findLists } from './lists.ts';
import { Problems, quote } from './problems.ts';
import { spotOf, type Spot } from './spot.ts';
import { readTree } from './syntax.ts';

export interface Plan {
  file: string;
  text: string;
  features: Feature[];
  byId: ReadonlyMap<string, Feature>;
  /** Where each of `features` stands in `text`. */
  spots: Spot[];
}

/** In bytes. Large real lists have about 2.5 MB. */
export const PLAN_SIZE_LIMIT = 32 * 1024 * 1024;

const SHAPE =
  'A plan looks like {"features": [{"id": "F001", "title": "…", "acceptance": ["…"], "passes": false}]}, ' +
  'or is just that array.';

/** Reads a plan in any form that Pawl knows, or throws a UserError that lists what to change. */
export function parsePlan(text: string, file: string): Plan {
  const problems = new Problems(file, text);
  checkText(text, file, problems);

  const lists = findLists(readTree(text, problems), problems);
  const nodes = lists.flatMap((list) => list.entries);
  if (nodes.length === 0) throw new UserError(`${file} holds no features.`, SHAPE);

  const entries = lists.flatMap((list) =>
    withTag(
      list.entries.map((node) => readEntry(node, { text, problems })),
      list.tag,
    ),
  );
  const ids = assignIds(entries, problems);
  const known = new Set(ids);
  const last = priorityAfter(entries);
  // What is cancelled is not to be built, nor waited for.
  const cancelled = new Set(ids.filter((_, index) => entries[index]!.cancelled && !entries[index]!.passes));
  const isWanted = (_: unknown, index: number): boolean => !cancelled.has(ids[index]!);
  const all = entries.map((entry, index): Feature => ({
    id: ids[index]!,
    title: entry.title,
    description: entry.description,
    priority: entry.priority ?? last,
    dependsOn: resolveDependencies(entry, known, problems).filter((id) => !cancelled.has(id)),
    acceptance: entry.acceptance,
    passes: entry.passes,
    ...(entry.steps.length > 0 && { steps: entry.steps }),
    ...(entry.kind && { kind: entry.kind }),
  }));

  const features = all.filter(isWanted);
  const byId = new Map(features.map((feature) => [feature.id, feature]));
  const cycles = findCycles([...byId.values()]);
  const starts = new Map(cycles.length > 0 ? ids.map((id, index) => [id, nodes[index]!.start]) : []);
  for (const cycle of cycles) problems.add(starts.get(cycle[0]!)!, () => explainCycle(cycle));
  problems.throwIfAny();

  return { file, text, features, byId, spots: nodes.filter(isWanted).map(spotOf) };
}

/** A priority that puts a feature behind all of these. */
export function priorityAfter(features: { priority?: number | undefined }[]): number {
  return features.reduce((latest, { priority = 0 }) => Math.max(latest, priority), 0) + 1;
}

function checkText(text: string, file: string, problems: Problems): void {
  if (Buffer.byteLength(text) > PLAN_SIZE_LIMIT) {
    throw new UserError(
      `${file} is larger than ${PLAN_SIZE_LIMIT / 1024 / 1024} MiB, the limit for a plan.`,
      'Move long notes and logs to other files.',
    );
  }
  if (/\.(md|markdown|txt)$/i.test(file) && !/^\s*[[{/`]/.test(text)) {
    throw new UserError(
      `${file} is prose, and a plan is JSON.`,
      `To have the initializer turn it into features, type: pawl run --brief ${shellWord(file)}`,
    );
  }
  if (text.trim() === '') throw new UserError(`${file} is empty.`, SHAPE);

  const nul = text.indexOf('\0');
  if (nul >= 0) throw problems.fatal(nul, 'There is a NUL byte here, as in UTF-16 text. Save the file as UTF-8.');
  // Decoding has already lost the original bytes, so an edit could not keep them.
  const undecoded = text.indexOf('\uFFFD');
  if (undecoded >= 0) {
    throw problems.fatal(undecoded, 'This character is not UTF-8. Save the file as UTF-8, or replace the character.');
  }
}

function explainCycle(cycle: string[]): string {
  if (cycle.length === 1) return `${quote(cycle[0]!)} depends on itself. Remove that dependency.`;
  const shown = cycle.slice(0, 20).map(quote);
  if (cycle.length > shown.length) shown.push(`${cycle.length - shown.length} more`);
  return `The dependencies form a cycle: ${[...shown, shown[0]].join(' → ')}. Remove one of them.`;
}
