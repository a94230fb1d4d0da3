/**
 * Lays the plan out as an outline: each feature hangs from its deepest dependency, one column to the right. Those
 * lines never cross, which keeps hundreds of features readable where a general layout gives a tangle, and it takes
 * linear time. A feature's other dependencies are drawn as they fall.
 */
import type { Linked } from './lineage.ts';

/** Features with no line at all are set in rows, at least this many across. */
const LOOSE_COLUMNS = 4;

export interface Cell {
  column: number;
  row: number;
  /** The dependency that it hangs from. */
  parent?: string;
}

/** In reading order. */
export function layOut(features: Linked[]): Map<string, Cell> {
  const parents = parentsOf(features);
  const children = Map.groupBy(features, ({ id }) => parents.get(id));
  const cells = new Map<string, Cell>();
  const freeRows: number[] = [];

  const weightOf = (id: string): number => (children.get(id) ?? []).reduce((sum, child) => sum + weightOf(child.id), 1);
  const place = (id: string, column: number, highest: number): number => {
    const cell = { column, row: Math.max(highest, freeRows[column] ?? 0), parent: parents.get(id) };
    cells.set(id, cell);
    // Small branches first, which keeps them near their parent.
    const [first, ...others] = (children.get(id) ?? []).toSorted((a, b) => weightOf(a.id) - weightOf(b.id));
    // Level with its first child, so that the lines of two parents never share a stretch.
    if (first) cell.row = place(first.id, column + 1, cell.row);
    for (const child of others) place(child.id, column + 1, cell.row);
    freeRows[column] = cell.row + 1;
    return cell.row;
  };

  const needed = new Set(features.flatMap(({ dependsOn }) => dependsOn));
  const roots = children.get(undefined) ?? [];
  for (const { id } of roots) if (needed.has(id)) place(id, 0, 0);

  const top = Math.max(0, ...freeRows);
  const across = Math.max(LOOSE_COLUMNS, freeRows.length);
  for (const [index, { id }] of roots.filter((root) => !needed.has(root.id)).entries())
    cells.set(id, { column: index % across, row: top + Math.floor(index / across) });
  return cells;
}

function parentsOf(features: Linked[]): Map<string, string | undefined> {
  const byId = new Map(features.map((feature) => [feature.id, feature]));
  const parents = new Map<string, string | undefined>();
  const depths = new Map<string, number>();
  const depthOf = (id: string): number => {
    if (!depths.has(id)) {
      const dependencies = byId.get(id)!.dependsOn.filter((dependency) => byId.has(dependency));
      const depth = Math.max(-1, ...dependencies.map(depthOf)) + 1;
      const parent = dependencies.find((dependency) => depths.get(dependency) === depth - 1);
      depths.set(id, depth);
      parents.set(id, parent);
    }
    return depths.get(id)!;
  };
  for (const { id } of features) depthOf(id);
  return parents;
}
