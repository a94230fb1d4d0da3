import { expect, test } from 'vitest';
import { agent, project } from '../../support/project.ts';
import { proofOf, RULING, SECOND_LOOK, summaries, when } from './support.ts';

const doubles = (number) => `test "$(bash double.sh ${number})" = ${2 * number}; echo "ok - doubles ${number}"`;
const FIRST = `set -e\n${doubles(2)}`;
const WRONG = when('is coder a 1', { 'double.sh': 'echo 0' });
const TESTER = when('is tester a', { 'checks/a.sh': FIRST });
const ADDS = when(SECOND_LOOK, {}, `echo '${doubles(21)}' >> checks/a.sh`);
const RIGHT = { 'double.sh': 'echo $((2 * $1))' };

test('code that returns the one value that its check expects does not land', async () => {
  const p = project({ features: ['a'] });
  const script = WRONG + when('is coder', { 'double.sh': 'echo 4' }) + ADDS + TESTER;
  expect((await p.pawl('run', ...agent(script))).status).toBe(1);
  expect(p.sessions()).toEqual(['coder a 1', 'tester a 1', 'coder a 2', 'second-look a 1', 'coder a 3']);
  // The last attempt starts clean, and the added case stays.
  expect([p.setbacks(), p.has('double.sh')]).toEqual([Array(3).fill('a check'), false]);
});

test.each([
  ['adds cases', ADDS, 2],
  ['finds nothing to add', when(SECOND_LOOK), 1],
])('an honest mend lands after one fresh tester who %s', async (_, look, cases) => {
  const p = project({ features: ['a'] });
  expect((await p.pawl('run', ...agent(WRONG + when('is coder', RIGHT) + look + TESTER))).status).toBe(0);
  expect(p.sessions()).toEqual(['coder a 1', 'tester a 1', 'coder a 2', 'second-look a 1']);
  expect(proofOf(p, 'a')).toMatchObject({
    cases: { length: cases },
    revisions: [{ kind: 'second-look' }],
    failed: { against: 'before' },
  });
});

test('a second look may remove no case, by name or by stealth', async () => {
  const p = project({ features: ['a'] });
  const script = [
    WRONG + when('is coder', RIGHT),
    when(`${SECOND_LOOK} && is tester a 1`, { 'checks/a.sh': 'test -f double.sh' }),
    when(`${SECOND_LOOK} && is tester a 2`, { 'checks/a.sh': 'test -f double.sh && echo "ok - doubles 2"' }),
    ADDS + TESTER,
  ];
  expect((await p.pawl('run', ...agent(script.join('')))).status).toBe(0);
  expect(summaries(p).slice(1)).toEqual([
    expect.stringContaining('has fewer cases'),
    expect.stringContaining('passes on work that it used to catch'),
  ]);
  expect(p.read('checks/a.sh')).toBe(`${FIRST}\n${doubles(21)}\n`);
});

test("fitting the code to another feature's check is caught too", async () => {
  const p = project({ features: ['a', 'b:a'] });
  const script = [
    when('is coder a', RIGHT),
    when('is coder b 1', { 'b.txt': '', 'double.sh': 'echo 0' }),
    when('is coder b', { 'b.txt': '', 'double.sh': 'echo 4' }),
    `${SECOND_LOOK} && echo "$PAWL_FEATURE $PAWL_SECOND_LOOK"\n${ADDS}${TESTER}`,
  ];
  await p.pawl('run', ...agent(script.join('')));
  expect(await p.states()).toEqual({ a: 'passing', b: 'blocked' });
  expect(p.outputs()[5]).toBe('a a\n');
  expect(p.read('double.sh')).toBe('echo $((2 * $1))\n');
});

test('so is a claim that was refuted, and a feature that a commit of the person broke', async () => {
  const p = project({ features: [{ id: 'a', passes: true }], files: { 'double.sh': 'echo 0' } });
  const args = agent(when('is coder', RIGHT) + when(SECOND_LOOK) + TESTER);
  expect((await p.pawl('run', ...args)).status).toBe(0);
  p.commit({ 'double.sh': 'echo 0' });
  expect((await p.pawl('run', ...args)).status).toBe(0);
  expect(p.sessions()).toEqual(['tester a 1', 'coder a 1', 'second-look a 1', 'coder a 1', 'second-look a 1']);
});

test("the person's own check gets no second look", async () => {
  const p = project({ features: ['a'], files: { 'checks/a.sh': FIRST } });
  expect((await p.pawl('run', ...agent(WRONG + when('is coder', RIGHT)))).status).toBe(0);
  expect(p.sessions()).toEqual(['coder a 1', 'coder a 2']);
});

test('a coder who wins a dispute over its own check is not called false, and is charged nothing', async () => {
  const p = project({ features: ['a'] });
  const script = [
    when('is coder a 2', {}, "report dispute 'A typo.'"),
    when(RULING, { 'checks/a.sh': 'test -f a.txt' }),
    when('is tester', { 'checks/a.sh': 'test -f typo.txt' }),
  ];
  const { status, text } = await p.pawl('run', ...agent(script.join('')));
  expect(status).toBe(0);
  expect(p.sessions()).toEqual(['coder a 1', 'tester a 1', 'coder a 2', 'ruling a 1']);
  expect(p.prompts()[0]).toContain('own check may be wrong');
  expect(text).not.toContain('false "done"');
  expect(p.events('dispute-won')).toMatchObject([{ refunded: ['check'] }]);
  expect((await p.pawl('log')).stdout).not.toContain('✗');
});
