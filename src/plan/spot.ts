import type { Node, Span } from './syntax.ts';
import { isBlank } from './values.ts';

/** What the editor needs to know about a feature's text, so that the syntax tree need not be kept. */
export interface Spot {
  firstKey: number;
  lastKey: number;
  lastValue: Span;
  /** The values of these keys, even if null. */
  id: Span | undefined;
  passes: Span | undefined;
  lacksId: boolean;
  lacksPasses: boolean;
}

export function spotOf({ key, children }: Node): Spot {
  const last = children.at(-1)!;
  const id = children.find(({ key }) => key.name === 'id');
  const passes = children.find(({ key }) => key.name === 'passes');
  return {
    firstKey: children[0]!.keyStart,
    lastKey: last.keyStart,
    lastValue: spanOf(last),
    id: id && spanOf(id),
    passes: passes && spanOf(passes),
    lacksId: !key.text && !children.some((child) => child.key.field === 'id' && !isBlank(child)),
    lacksPasses: !passes || isBlank(passes),
  };
}

function spanOf({ start, end }: Node): Span {
  return { start, end };
}
