import type { Feature } from '../../../../plan/feature.ts';

export type Linked = Pick<Feature, 'id' | 'dependsOn'>;

/** A feature, all that it depends on, and all that depends on it, however indirectly. */
export function lineageOf(features: Linked[], id: string): Set<string> {
  const edges = features.flatMap((feature) => feature.dependsOn.map((dependency) => [dependency, feature.id] as const));
  const reach = (from: 0 | 1, to: 0 | 1): Set<string> => {
    const onward = Map.groupBy(edges, (edge) => edge[from]);
    const reached = new Set([id]);
    for (const one of reached) for (const edge of onward.get(one) ?? []) reached.add(edge[to]);
    return reached;
  };
  return new Set([...reach(0, 1), ...reach(1, 0)]);
}
