import { expect, test } from 'vitest';
import { applyToPace, newPace, timeLeft } from '../../../src/views/status/eta.ts';
import { landed, started } from '../terminal-events.ts';

function paceOf(...events) {
  const pace = newPace();
  for (const event of [{ ...started(), at: 0 }, ...events.flat()]) applyToPace(pace, event);
  return pace;
}

const landings = (...times) => times.map((at) => ({ ...landed('a'), at }));

test('there is no estimate before three landings of this run, or with nothing left', () => {
  expect(timeLeft(paceOf(landings(10, 20)), 5, 20)).toBeUndefined();
  expect(timeLeft(paceOf(landings(10, 20, 30), { ...started(), at: 40 }), 5, 50)).toBeUndefined();
  expect(timeLeft(paceOf(landings(10, 20, 30)), 0, 30)).toBeUndefined();
});

test('planning does not count, and a batch counts as the time that it took', () => {
  expect(timeLeft(paceOf({ ...landed('pawl:plan'), at: 100 }, landings(130, 130, 130)), 5, 130)).toBe(50);
});

test('a wait is added once, and does not slow the pace', () => {
  const before = [...landings(10, 20, 30), { type: 'waiting', at: 30, until: 1030 }];
  expect(timeLeft(paceOf(before), 5, 530)).toBe(550);
  expect(timeLeft(paceOf(before, landings(1040)), 4, 1040)).toBe(40);
});

test('the estimate grows while nothing lands', () => {
  expect(timeLeft(paceOf(landings(10, 20, 30)), 5, 400)).toBe(450);
});

test('old landings are forgotten', () => {
  const slow = Array.from({ length: 40 }, (_, index) => 100 * (index + 1));
  expect(timeLeft(paceOf(landings(1, 2, 3, ...slow)), 2, 4000)).toBe(200);
});
