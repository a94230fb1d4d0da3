import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkFilesOf, refNameOf, stemOf } from '../../src/protocol/layout.ts';

const ids = fc.oneof(
  fc.string({ unit: 'binary', minLength: 1 }),
  fc.string({ unit: fc.constantFrom(...'./_-%2Ea @{~'.split('')), minLength: 1, maxLength: 150, size: 'max' }),
);

test('an ordinary id names its check as it is', () => {
  expect(checkFilesOf('checks', 'F1.2_sign-up')).toEqual(['checks/F1.2_sign-up.spec.ts', 'checks/F1.2_sign-up.sh']);
  expect(checkFilesOf('checks', 'sign up')).toContain('checks/sign up.sh');
});

test('any id gives a short, plain file name that no other id shares', () => {
  const property = fc.property(ids, ids, (a, b) => {
    expect(stemOf(a)).toMatch(/^[\p{L}\p{N}%][\p{L}\p{N}%._-]*$/u);
    expect(Buffer.byteLength(stemOf(a))).toBeLessThanOrEqual(100);
    expect(stemOf(a) === stemOf(b)).toBe(a === b);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('any id gives a name that git takes for a ref', () => {
  for (const id of ['a.lock', 'a..b', 'x.', '@', 'pawl:add:1', ...fc.sample(ids, { seed: 1, numRuns: 40 })]) {
    expect(spawnSync('git', ['check-ref-format', `refs/pawl/${refNameOf(id)}`]).status).toBe(0);
  }
});
