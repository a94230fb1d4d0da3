import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Turns } from '../../src/system/turns.ts';

test.for([1, 3])('work starts in order and %i at a time, and a failure gives up its turn', async (width) => {
  const turns = new Turns(width);
  const started = [];
  let [running, most] = [0, 0];
  const work = async (number) => {
    started.push(number);
    most = Math.max(most, ++running);
    await tick();
    running--;
    if (number % 2) throw new Error('odd');
  };
  const ask = (numbers) => Promise.allSettled(numbers.map((number) => turns.take(() => work(number))));

  const [results] = await Promise.all([ask([0, 1, 2, 3, 4]), tick().then(() => ask([5, 6, 7]))]);
  expect([started, most]).toEqual([[0, 1, 2, 3, 4, 5, 6, 7], width]);
  expect(results.map(({ status }) => status === 'rejected')).toEqual([false, true, false, true, false]);
});
