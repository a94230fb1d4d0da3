import type { NewFeature } from './feature.ts';
import { findLists } from './lists.ts';
import { priorityAfter, type Plan } from './parse.ts';
import { Problems } from './problems.ts';
import { applySplices, breakBefore, insertAfter, insertAt, spaceBefore, type Splice } from './splice.ts';
import type { Spot } from './spot.ts';
import { examplesIn, inOwnWords, layOutLike, toJson } from './style.ts';
import { readTree } from './syntax.ts';

/** Adds `id` and `passes` where they are missing. */
export function adopt({ text, features, spots }: Plan): string {
  const splices = features.flatMap(({ id, passes }, index) => {
    const spot = spots[index]!;
    return [
      ...(spot.lacksId ? [writeId(text, spot, id)] : []),
      ...(spot.lacksPasses ? writePasses(text, spot, passes) : []),
    ];
  });
  return applySplices(text, splices);
}

/** Sets `passes` on the features that `flags` names by id. */
export function setPasses({ text, features, spots }: Plan, flags: ReadonlyMap<string, boolean>): string {
  const splices = features.flatMap(({ id }, index) => {
    const passes = flags.get(id);
    return passes === undefined ? [] : writePasses(text, spots[index]!, passes);
  });
  return applySplices(text, splices);
}

/** Appends failing features to the last list, written as the file writes its own. */
export function appendFeatures({ file, text }: Plan, features: NewFeature[]): string {
  if (features.length === 0) return text;
  const problems = new Problems(file, text);
  const lists = findLists(readTree(text, problems), problems);
  const { node: list, entries } = lists.findLast(({ tag }) => !tag)!;
  const model = entries.at(-1)!;
  const examples = examplesIn(lists.flatMap((each) => each.entries));

  const space = spaceBefore(text, model.children[0]!.start);
  const members = features.map((feature) => {
    const key = list.type === 'object' ? `${toJson(feature.id)}:${space}` : '';
    return key + layOutLike(inOwnWords(feature, examples), model, text);
  });
  const gap = breakBefore(text, model.keyStart) ?? space;
  return applySplices(text, insertAfter(text, list.children.at(-1)!.end, gap, members));
}

/** A plan in Pawl's own shape. */
export function newPlan(project: string, createdAt: string, features: NewFeature[]): string {
  const last = priorityAfter(features);
  const entries = features.map(({ id, title, description, priority = last, dependsOn, acceptance, kind }) => ({
    id,
    kind,
    title,
    description,
    priority,
    depends_on: dependsOn,
    acceptance,
    passes: false,
  }));
  return `${toJson({ project, created_at: createdAt, features: entries }, '  ')}\n`;
}

function writeId(text: string, spot: Spot, id: string): Splice {
  if (spot.id) return { ...spot.id, text: toJson(id) };
  const space = spaceBefore(text, spot.lastValue.start);
  return insertAt(spot.firstKey, `"id":${space}${toJson(id)},${breakBefore(text, spot.firstKey) ?? space}`);
}

function writePasses(text: string, spot: Spot, passes: boolean): Splice[] {
  if (spot.passes) return [{ ...spot.passes, text: String(passes) }];
  const space = spaceBefore(text, spot.lastValue.start);
  const gap = breakBefore(text, spot.lastKey) ?? space;
  return insertAfter(text, spot.lastValue.end, gap, [`"passes":${space}${passes}`]);
}
