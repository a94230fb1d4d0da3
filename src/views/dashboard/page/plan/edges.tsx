/** The graph's geometry, and its lines. */
import type { ReactNode } from 'react';
import type { Cell } from './layout.ts';
import type { Linked } from './lineage.ts';

export const NODE = { width: 180, height: 38 };
const GAP = { x: 28, y: 8 };
const BEND = 8;

export function cornerOf({ column, row }: Cell): { left: number; top: number } {
  return { left: column * (NODE.width + GAP.x), top: row * (NODE.height + GAP.y) };
}

export function sizeOf(cells: Map<string, Cell>): { width: number; height: number } {
  const corners = Array.from(cells.values(), cornerOf);
  return {
    width: Math.max(...corners.map(({ left }) => left)) + NODE.width,
    height: Math.max(...corners.map(({ top }) => top)) + NODE.height,
  };
}

interface Props {
  features: Linked[];
  cells: Map<string, Cell>;
  /** The lines between these stand out. */
  lit?: Set<string>;
  /** Leaves out the lines that cross the outline, unless they are lit. */
  sparse: boolean;
}

export function Edges({ features, cells, lit, sparse }: Props): ReactNode {
  const paths = { further: '', outline: '', lit: '' };
  for (const { id, dependsOn } of features) {
    const to = cells.get(id)!;
    for (const dependency of dependsOn.filter((one) => cells.has(one))) {
      const kind = dependency === to.parent ? 'outline' : 'further';
      paths[lit?.has(id) && lit.has(dependency) ? 'lit' : kind] += pathOf(cells.get(dependency)!, to, kind);
    }
  }
  if (sparse) paths.further = '';
  return (
    <svg className="edges" aria-hidden>
      {Object.entries(paths).map(([kind, path]) => (
        <path key={kind} className={kind} d={path} />
      ))}
    </svg>
  );
}

function pathOf(from: Cell, to: Cell, kind: 'outline' | 'further'): string {
  const [start, end] = [cornerOf(from), cornerOf(to)];
  const [x1, y1] = [start.left + NODE.width, start.top + NODE.height / 2];
  const [x2, y2] = [end.left, end.top + NODE.height / 2];
  if (kind === 'further') return `M${x1} ${y1}C${x1 + GAP.x} ${y1} ${x2 - GAP.x} ${y2} ${x2} ${y2}`;
  return y1 === y2 ? `M${x1} ${y1}H${x2}` : `M${x1} ${y1}h${GAP.x / 2}V${y2 - BEND}q0 ${BEND} ${BEND} ${BEND}H${x2}`;
}
