import { expect, test } from 'vitest';
import { pilotsAmong, spread } from '../../src/model/spread.ts';

const checksOf = (count, more = {}) =>
  Array.from({ length: count }, (_, index) => ({ file: `c${index}`, retries: 2, ...more }));
const timed = (checks, timing) => new Map(checks.map(({ file }, index) => [file, timing(index)]));
const shape = (shares) => shares.map(({ checks, width }) => `${checks.length} by ${width ?? 'cores'}`).join(', ');

test.each([
  ['wait on the app', 200, { ms: 3200, processorMs: 250 }, '50 by 5, 50 by 5, 50 by 5, 50 by 5'],
  ['keep the processors busy', 200, { ms: 900, processorMs: 700 }, '200 by cores'],
  ['wait for a processor, on a busy machine', 200, { ms: 3200, processorMs: 3000 }, '200 by cores'],
  ['wait, and are soon done anyway', 10, { ms: 3200, processorMs: 250 }, '10 by cores'],
])('checks that %s', (_, count, timing, shares) => {
  const checks = checksOf(count);
  expect(
    shape(
      spread(
        checks,
        timed(checks, () => timing),
        2,
      ),
    ),
  ).toEqual(shares);
});

test("the longest start first, after the likeliest to fail, and a candidate's own stays with the first instance", () => {
  const checks = [{ file: 'own', last: true }, { file: 'likely', likely: true }, ...checksOf(3)];
  const [share] = spread(
    checks,
    timed(checksOf(3), (index) => ({ ms: index, processorMs: 1 })),
    2,
  );
  expect(share.checks.map(({ file }) => file)).toEqual(['own', 'likely', 'c2', 'c1', 'c0']);
});

test('many that each need a fresh app get an instance for each core', () => {
  expect(shape(spread(checksOf(40, { alone: true }), new Map(), 2))).toBe('20 by cores, 20 by cores');
});

test('a few are timed first, if there are many and nothing is known', () => {
  const many = checksOf(60);
  const known = timed(many, () => ({ ms: 1, processorMs: 1 }));
  expect([pilotsAmong(many, new Map()).length, pilotsAmong(many, known), pilotsAmong(checksOf(9), new Map())]).toEqual([
    6,
    [],
    [],
  ]);
});
