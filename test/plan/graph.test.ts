import { expect, test } from 'vitest';
import { chainLengths, shapeOf } from '../../src/plan/graph.ts';

const todo = (id, ...dependsOn) => ({ id, dependsOn, passes: false });
const done = (id, ...dependsOn) => ({ id, dependsOn, passes: true });
const features = [todo('d', 'b', 'a'), todo('a'), todo('b', 'a'), done('c', 'a'), todo('e', 'c'), todo('f')];

test('chains run towards dependents and stop at a passing feature', () => {
  expect(Object.fromEntries(chainLengths(features))).toEqual({ a: 3, b: 2, d: 1, e: 1, f: 1 });
});

test('the shape counts only what is left', () => {
  expect(shapeOf(features)).toEqual({ depth: 3, width: 3 });
  expect(shapeOf([done('a')])).toEqual({ depth: 0, width: 0 });
});

test('a chain of 10,000 does not overflow the stack', () => {
  const chain = Array.from({ length: 10_000 }, (_, index) => (index ? todo(`${index}`, `${index - 1}`) : todo('0')));
  expect(chainLengths(chain).get('0')).toBe(10_000);
  expect(shapeOf(chain)).toEqual({ depth: 10_000, width: 1 });
});
