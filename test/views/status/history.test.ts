import { expect, test } from 'vitest';
import { applyToHistory, newHistory } from '../../../src/views/status/history.ts';
import { landed, session, started, turnedBack } from '../terminal-events.ts';

function historyOf(...events) {
  const history = newHistory();
  events.flat().forEach((event, index) => applyToHistory(history, { at: index * 1000, ...event }));
  return history;
}

const outcomes = ({ sessions }) => [...sessions.values()].map(({ outcome }) => outcome?.kind);
const built = (step) => [...session(step, 'coder', 'a'), { type: 'submitted', step, task: 'a', work: {}, dropped: [] }];
const tested = (step) => [
  ...session(step, 'tester', 'a'),
  { type: 'check-written', step, task: 'a', draft: { check: 'checks/a.sh' } },
];

test("the gate's verdicts go to the coders whose work it judged", () => {
  const history = historyOf(built('1'), tested('2'), turnedBack('a', 'regression'), built('3'), landed('a'));
  expect(outcomes(history)).toEqual(['turned-back', 'check-written', 'landed']);
  expect(history.sessions.get('1').outcome).toMatchObject({ setback: { reason: 'regression' } });
  expect(history.landings).toMatchObject([{ task: 'a' }]);
});

test('a check that proves nothing is held against its tester', () => {
  const history = historyOf(built('1'), tested('2'), turnedBack('a', 'no-usable-check'));
  expect(outcomes(history)).toEqual(['submitted', 'turned-back']);
});

test('a lost dispute is held against the coder', () => {
  const ruling = { ...turnedBack('a', 'dispute-lost'), step: '2' };
  expect(outcomes(historyOf(built('1'), session('2', 'tester', 'a'), ruling))).toEqual([
    'turned-back',
    'checks-upheld',
  ]);
});

test('spend adds up by session, task and role', () => {
  const spent = (step, usd) => ({ type: 'spent', step, usd });
  const history = historyOf(built('1'), spent('1', 1), spent('1', 2), tested('2'), spent('2', 4));
  expect(history).toMatchObject({ spent: 7, spentByRole: { coder: 3, tester: 4 } });
  expect([history.sessions.get('1').cost, history.tasks.get('a').cost]).toEqual([3, 7]);
});

test("a killed run's session ends when that run was last heard of", () => {
  const later = [{ type: 'note', id: 'n', text: '' }, started(), { type: 'step-ended', step: '1' }];
  const history = historyOf(
    session('1', 'coder', 'a'),
    later.map((event) => ({ ...event, at: 1e9 })),
  );
  expect(history.sessions.get('1').endedAt).toBe(2000);
});

test('a reopened feature has no landing, and the burn-up has a point only for a change', () => {
  const progress = (passing) => ({ type: 'progress', total: 2, passing });
  const history = historyOf(progress(1), landed('a'), progress(1), { type: 'reopened', task: 'a' }, progress(0));
  expect(history.tasks.get('a').landing).toBeUndefined();
  expect(history.burnUp.map(({ passing }) => passing)).toEqual([1, 0]);
});
