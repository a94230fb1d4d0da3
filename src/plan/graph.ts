import type { Feature } from './feature.ts';

/** For each feature that does not pass, how many such features are on the longest chain that starts with it. */
export function chainLengths(features: Feature[]): Map<string, number> {
  const levels = levelsOf(features.filter((feature) => !feature.passes));
  const ordered = levels.flat();
  const lengths = new Map(ordered.map(({ id }) => [id, 1]));
  for (const { id, dependsOn } of ordered.reverse()) {
    for (const dependency of dependsOn) {
      const known = lengths.get(dependency);
      if (known) lengths.set(dependency, Math.max(known, lengths.get(id)! + 1));
    }
  }
  return lengths;
}

/** Of the features that do not pass: the longest chain, and the most on one level. */
export function shapeOf(features: Feature[]): { depth: number; width: number } {
  const levels = levelsOf(features.filter((feature) => !feature.passes));
  return { depth: levels.length, width: levels.reduce((most, level) => Math.max(most, level.length), 0) };
}

/** Cycles that share no feature. In each, a feature depends on the next, and the last on the first. */
export function findCycles(features: Feature[]): string[][] {
  if (isInOrder(features)) return [];
  const stuck = new Map(features.map((feature) => [feature.id, feature]));
  for (const level of levelsOf(features)) for (const { id } of level) stuck.delete(id);

  const cycles: string[][] = [];
  const seen = new Set<string>();
  for (let id of stuck.keys()) {
    const path: string[] = [];
    while (!seen.has(id)) {
      seen.add(id);
      path.push(id);
      id = stuck.get(id)!.dependsOn.find((dependency) => stuck.has(dependency))!;
    }
    if (path.includes(id)) cycles.push(path.slice(path.indexOf(id)));
  }
  return cycles;
}

/** Most plans list dependencies first, which rules out a cycle without building the graph. */
function isInOrder(features: Feature[]): boolean {
  const earlier = new Set<string>();
  for (const { id, dependsOn } of features) {
    if (!dependsOn.every((dependency) => earlier.has(dependency))) return false;
    earlier.add(id);
  }
  return true;
}

/** Each level depends only on earlier ones. Features on or behind a cycle are left out. */
function levelsOf(features: Feature[]): Feature[][] {
  const vertices = new Map(
    features.map((feature) => [feature.id, { feature, waitsFor: 0, dependents: [] as string[] }]),
  );
  for (const vertex of vertices.values()) {
    for (const id of vertex.feature.dependsOn) {
      if (!vertices.has(id)) continue;
      vertices.get(id)!.dependents.push(vertex.feature.id);
      vertex.waitsFor++;
    }
  }

  const levels: Feature[][] = [];
  let level = features.filter(({ id }) => vertices.get(id)!.waitsFor === 0);
  while (level.length > 0) {
    levels.push(level);
    const next: Feature[] = [];
    for (const { id } of level) {
      for (const dependent of vertices.get(id)!.dependents) {
        const vertex = vertices.get(dependent)!;
        if (--vertex.waitsFor === 0) next.push(vertex.feature);
      }
    }
    level = next;
  }
  return levels;
}
