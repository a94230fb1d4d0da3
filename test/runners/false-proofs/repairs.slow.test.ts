import { expect, test } from 'vitest';
import { agent, planOf, project } from '../../support/project.ts';
import { proofOf, RULING, summaries, when } from './support.ts';

const RENAMES = `is coder b && { mv a.txt renamed.txt; report dispute 'a.txt has a new name.'; }\n`;
const rules = (attempt, files) => when(`${RULING} && is tester b ${attempt}`, files);

test.each([
  ['looks at what was always there', 'ls init.sh'],
  ["runs the coder's new test", 'bash test/b.sh'],
])('a repair that %s is refused, and an honest one keeps the strong proof', async (_, check) => {
  const p = project({ features: ['a', 'b'] });
  const script = `${RENAMES}is coder b && { mkdir test; touch test/b.sh; }\n${rules(1, { 'checks/a.sh': check })}${rules(2, { 'checks/a.sh': 'ls renamed.txt' })}`;
  expect((await p.pawl('run', '--attempts', '1', ...agent(script))).status).toBe(0);
  expect(summaries(p)).toEqual(['checks/a.sh passes without the work, so it proves nothing.']);
  expect(proofOf(p, 'a')).toMatchObject({
    failed: { commit: p.git('rev-parse', 'HEAD~2') },
    revisions: [{ kind: 'repair', task: 'b' }],
  });
  expect(p.sessions().filter((session) => session.startsWith('coder b'))).toHaveLength(1);
});

test('a repair keeps a case for each criterion, and each that could fail still can', async () => {
  const p = project({ features: [{ id: 'a', acceptance: ['One', 'Two'] }, 'b'] });
  const both = (one, two) =>
    `${one} && echo "ok - 1: one" || echo "not ok - 1: one"\n${two} && echo "ok - 2: two" || echo "not ok - 2: two"`;
  const script = [
    RENAMES,
    rules(1, { 'checks/a.sh': 'test -f renamed.txt && echo "ok - 1: one"' }),
    rules(2, { 'checks/a.sh': both('test -f renamed.txt', 'true') }),
    rules(3, { 'checks/a.sh': both('test -f renamed.txt', 'test -s renamed.txt') }),
    when('is tester a', { 'checks/a.sh': both('test -f a.txt', 'test -s a.txt') }),
  ];
  expect((await p.pawl('run', '--attempts', '1', ...agent(script.join('')))).status).toBe(0);
  expect(summaries(p)).toEqual([
    expect.stringContaining('No case covers criterion 2'),
    expect.stringContaining('passes criterion 2 without its feature'),
  ]);
});

test('after a squash, a repair still has to fail where its feature was absent', async () => {
  const p = project({ features: ['a', 'b'] });
  const args = agent(
    RENAMES + rules(1, { 'checks/a.sh': 'ls init.sh' }) + rules(2, { 'checks/a.sh': 'ls renamed.txt' }),
  );
  p.commit({ 'readme.txt': 'On the branch' });
  await p.pawl('run', '--max-iterations', '1', ...args);
  p.git('reset', '--soft', 'HEAD~2');
  p.git('commit', '--message', 'Squashed');
  p.git('clone', '--quiet', '--no-local', '.', '../clone');
  p.dir = `${p.root}/clone`;
  expect((await p.pawl('run', ...args)).status).toBe(0);
  expect([p.setbacks(), proofOf(p, 'a').failed]).toEqual([
    ['b no-usable-check'],
    { against: 'before', commit: p.git('rev-parse', 'HEAD~2') },
  ]);
});

const WITH_HELPER = {
  'checks/a.sh': 'source checks/a.helpers.sh; has_a',
  'checks/a.helpers.sh': 'has_a() { test -f a.txt; }',
};
const USES_HELPER =
  when('is tester a', WITH_HELPER) +
  when('is tester c', { 'checks/c.sh': 'source checks/a.helpers.sh; has_a && test -f c.txt' });

test('shared steps reach later testers, and a ruling can change them but not hollow them out', async () => {
  const p = project({ features: ['a', 'c:a', 'b:c'] });
  const script =
    RENAMES +
    rules(1, { 'checks/a.helpers.sh': 'has_a() { exit 0; }' }) +
    rules(2, { 'checks/a.helpers.sh': 'has_a() { test -f renamed.txt; }' });
  expect((await p.pawl('run', '--attempts', '1', ...agent(script + USES_HELPER))).status).toBe(0);
  expect(p.prompts()[3]).toContain('## Shared steps\n\nchecks/a.helpers.sh\n  has_a()');
  expect([p.setbacks(), p.leftOut()]).toEqual([['b no-usable-check'], []]);
  expect(proofOf(p, 'c').files[1].blob).toBe(p.git('rev-parse', 'HEAD:checks/a.helpers.sh'));
});

test('a check that was not disputed is proven again if its helper changes', async () => {
  const p = project({ features: ['a', 'c:a', 'b:c'] });
  const testers =
    when('is tester a', {
      'checks/a.sh': 'source checks/a.helpers.sh; has a.txt',
      'checks/a.helpers.sh': 'has() { test -f $1; }',
    }) + when('is tester c', { 'checks/c.sh': 'source checks/a.helpers.sh; has c.txt' });
  await p.pawl(
    'run',
    ...agent(
      RENAMES + when(RULING, { 'checks/a.helpers.sh': 'has() { [ $1 = c.txt ] || test -f renamed.txt; }' }) + testers,
    ),
  );
  expect([summaries(p)[0], p.has('b.txt')]).toEqual([
    'checks/c.sh passes without the work, so it proves nothing.',
    false,
  ]);
});

test('the tester of a reworded feature can change its helpers', async () => {
  const p = project({ features: ['a'] });
  const builds = (word) =>
    when('is coder', { 'a.txt': word }) +
    when('is tester', { 'checks/a.expected': word, 'checks/a.sh': 'diff a.txt checks/a.expected' });
  await p.pawl('run', ...agent(builds('red')));
  p.commit({ 'feature_list.json': planOf([{ id: 'a', acceptance: ['It is blue'], passes: true }]) });
  expect((await p.pawl('run', ...agent(builds('blue')))).status).toBe(0);
  expect([p.read('checks/a.expected'), p.setbacks(), p.leftOut()]).toEqual(['blue\n', [], []]);
});

test.each([
  [
    'wrote',
    { 'checks/lib.sh': 'has_a() { test -f a.txt; }' },
    {},
    { 'checks/a.sh': 'source checks/lib.sh; has_a' },
    'checks/lib.sh',
  ],
  ['protected', {}, { protect: ['checks/*.helpers.sh'] }, WITH_HELPER, 'checks/a.helpers.sh'],
])('a repair in a file that the person %s is a question for the person', async (_, files, settings, check, helper) => {
  const p = project({ features: ['a', 'b'], files, settings });
  await p.pawl(
    'run',
    ...agent(RENAMES + when(RULING, { [helper]: 'has_a() { test -f renamed.txt; }' }) + when('is tester a', check)),
  );
  expect((await p.status()).needsYou).toMatchObject([
    { id: 'b', kind: 'question', text: expect.stringContaining(helper) },
  ]);
  expect([p.setbacks(), p.read(helper)]).toEqual([[], expect.stringContaining('a.txt')]);
});
