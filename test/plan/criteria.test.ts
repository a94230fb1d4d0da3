import { expect, test } from 'vitest';
import { criteriaHash } from '../../src/plan/criteria.ts';

const renew = { title: 'Renew', description: 'Two more weeks', acceptance: ['The date moves', 'A fine blocks it'] };
const hash = (changes) => criteriaHash({ ...renew, ...changes });

test('the hashes in existing commit trailers stay valid', () => {
  expect(hash({})).toBe('2ba61519038d');
  expect(hash({ acceptance: [] })).toBe('3ade7162cf19');
});

test('only the wording of the criteria counts', () => {
  expect(hash({ acceptance: [' The  date\nmoves', 'A fine blocks it '] })).toBe(hash({}));
  expect(hash({ title: 'Extend', priority: 9, passes: true })).toBe(hash({}));
  expect(hash({ acceptance: ['The date moves', 'A fine allows it'] })).not.toBe(hash({}));
});

test('without criteria, the title and description count', () => {
  expect(hash({ acceptance: [], title: 'Extend' })).not.toBe(hash({ acceptance: [] }));
  expect(hash({ acceptance: [], description: 'One week' })).not.toBe(hash({ acceptance: [] }));
});
