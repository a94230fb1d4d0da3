import { expect, test } from 'vitest';
import { agent, project } from '../support/project.ts';

const testerWrites = (attempt, check) =>
  `is tester a ${attempt} && { mkdir -p checks; echo '${check}' > checks/a.sh; exit; }`;

test('the proof travels with the branch, so that a clone knows it', async () => {
  const p = project({ features: ['a'] });
  await p.pawl('run', ...agent());
  p.git('clone', '--quiet', '.', '../clone');
  const [feature] = JSON.parse((await p.pawl('status', '--json', '-C', `${p.root}/clone`)).stdout).features;
  expect(feature).toMatchObject({
    commit: p.git('rev-parse', 'HEAD'),
    proof: { against: 'before', commit: p.git('rev-parse', 'HEAD~') },
  });
});

test.each([
  ['cannot fail', 'true'],
  ['only looks at the flag', 'grep -q true feature_list.json'],
  ['only looks at the note', 'grep -q Built claude-progress.txt'],
  ['is malformed', 'if then'],
])('a check that %s goes back to a tester, at no cost to the coder', async (_, check) => {
  const p = project({ features: ['a'] });
  expect((await p.pawl('run', '--attempts', '1', ...agent(testerWrites(1, check)))).status).toBe(0);
  expect(p.sessions()).toEqual(['coder a 1', 'tester a 1', 'tester a 2']);
  expect(p.prompts()[2]).toContain("Why the last tester's work was not accepted");
});

test('three testers who leave no usable check block the feature', async () => {
  const p = project({ features: ['a'] });
  const script =
    'is tester a 2 && exit 1; is tester a 3 && { mkdir checks; ln -s ../a.txt checks/a.sh; }; is tester && exit';
  expect((await p.pawl('run', ...agent(script))).status).toBe(1);
  expect(p.sessions()).toEqual(['coder a 1', 'tester a 1', 'tester a 2', 'tester a 3']);
  expect(await p.states()).toEqual({ a: 'blocked' });
});

test.each([
  ['the coder changes nothing', 'is coder && exit'],
  ['the coder says so', 'is coder && { touch other; report already-works Yes; exit; }'],
  ['the tester says so', 'is tester && report already-works Yes'],
])('a feature that was already there has a weak proof, when %s', async (_, script) => {
  const p = project({ features: ['a'], files: { 'a.txt': '', 'app_spec.txt': 'A tool' } });
  expect((await p.pawl('run', ...agent(script), '--reviews', '1')).status).toBe(0);
  expect((await p.status()).features[0].proof).toEqual({ against: 'blank' });
  expect(p.prompts({ reviews: true }).at(-1)).toContain('## Features with a weak proof\n\na');
});

test('a check that passes against a blank app proves nothing', async () => {
  const p = project({ features: ['a'], files: { 'a.txt': '' } });
  await p.pawl('run', ...agent(`is coder && exit; ${testerWrites(1, 'curl -sf $APP_URL/anything')}`));
  expect(p.events('turned-back')[0].setback.summary).toContain('passes against a blank app');
});

test("a tester gets no notes, and can leave only its check and that check's helpers", async () => {
  const p = project({ features: ['a', 'a-2'], files: { 'checks/fixtures.ts': 'shared' } });
  const script =
    'is coder && echo SECRET >> claude-progress.txt; is tester && { cat claude-progress.txt; echo x | tee fix.txt checks/{a.data,a-2.sh,other.txt,fixtures.ts}; }';
  await p.pawl('run', '--max-iterations', '1', ...agent(script));
  expect(p.prompts()[1] + p.outputs()[1]).not.toContain('SECRET');
  expect(p.git('show', '--name-only', '--format=').split('\n')).toEqual([
    '.pawl/proofs/a.json',
    'a.txt',
    'checks/a.data',
    'checks/a.sh',
    'claude-progress.txt',
    'feature_list.json',
  ]);
});
