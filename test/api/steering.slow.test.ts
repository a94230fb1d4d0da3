import { expect, test } from 'vitest';
import { steer } from '../../dist/index.js';
import { agent, checksOf, planOf, project, serve, until } from '../support/project.ts';
import { writes } from '../support/web.ts';

/** A run whose first coder waits until the test lets it go. */
async function heldRun(features, files = {}, script = '') {
  const { promise: released, resolve: release } = deferred();
  const { promise: arrived, resolve: arrive } = deferred();
  const port = await serve((_, response) => (arrive(), void released.then(() => response.end())));
  const p = project({ features, files, settings: { services: [port] } });
  const args = ['run', ...agent(`curl -s http://127.0.0.1:${port}\n${script}`)];
  const run = p.start(...args);
  await arrived;
  return { p, run, args, finish: () => (release(), run.done) };
}

function deferred() {
  let resolve;
  return { promise: new Promise((given) => (resolve = given)), resolve };
}

test('a question blocks its feature and what depends on it, until it is answered', async () => {
  const p = project({ features: ['a', 'b:a', 'c'], files: checksOf('a', 'b', 'c') });
  const args = [
    'run',
    '--attempts',
    '1',
    ...agent(`is coder a && ! grep -q 'A: Blue' && { touch draft; report question 'Which colour?'; exit; }`),
  ];
  expect((await p.pawl(...args)).status).toBe(1);
  expect(await p.states()).toEqual({ a: 'blocked', b: 'todo', c: 'passing' });
  expect((await p.pawl('status')).stdout).toMatch(/Which colour\?[^]*pawl answer a/);

  expect((await p.pawl('answer', 'b', 'Red')).status).toBe(2);
  expect((await p.pawl('answer', 'nobody', 'Red')).status).toBe(2);
  expect((await p.pawl('answer', 'a', 'Blue')).status).toBe(0);
  expect((await p.pawl(...args)).status).toBe(0);
  expect(p.has('draft')).toBe(true);
});

test('skip and retry work between runs', async () => {
  const p = project({ features: ['a', 'b'], files: checksOf('a', 'b') });
  await p.pawl('skip', 'a');
  expect((await p.pawl('run', ...agent())).status).toBe(0);
  expect(await p.states()).toEqual({ a: 'skipped', b: 'passing' });
  await p.pawl('retry', 'a');
  await p.pawl('stop');
  expect((await p.pawl('run', ...agent())).status).toBe(0);
  expect(await p.states()).toEqual({ a: 'passing', b: 'passing' });
});

test('a note and an addition reach a live run, and a second run is refused', async () => {
  const script = `if is initializer; then\n${writes('feature_list.json', planOf(['a', 'b', 'c']))}fi`;
  const { p, args, finish } = await heldRun(['a', 'b'], checksOf('a', 'b', 'c'), script);
  expect(await p.status()).toMatchObject({ running: true, features: [{ state: 'working' }, { state: 'todo' }] });
  expect(await p.pawl(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining('already running') });
  await p.pawl('note', 'Prefer small functions.');
  await p.pawl('add', 'c as well');
  expect((await finish()).status).toBe(0);
  expect(await p.states()).toEqual({ a: 'passing', b: 'passing', c: 'passing' });
  expect(p.prompts().at(-1)).toContain('Prefer small functions.');
});

test('stop finishes the running feature, and starts no other', async () => {
  const { p, finish } = await heldRun(['a', 'b']);
  await p.pawl('stop');
  expect((await finish()).status).toBe(1);
  expect(await p.states()).toEqual({ a: 'passing', b: 'todo' });
});

test('skipping the running feature ends its session', async () => {
  const { p, run } = await heldRun(['a']);
  await p.pawl('skip', 'a');
  expect((await run.done).status).toBe(0);
  expect(await p.states()).toEqual({ a: 'skipped' });
});

test('the person can commit, stage and edit during a run', async () => {
  const { p, finish } = await heldRun(['a'], { ...checksOf('a', 'b'), 'mine.txt': '1' });
  p.commit({ 'feature_list.json': planOf(['a', 'b']) }, 'Add b');
  p.write({ 'staged.txt': 'staged' });
  p.git('add', 'staged.txt');
  p.write({ 'mine.txt': '2', 'loose.txt': 'loose' });
  expect((await finish()).status).toBe(0);
  expect(p.subjects()).toEqual(['By hand', 'Add b', 'feat(a): Feature a', 'feat(b): Feature b']);
  expect(p.git('status', '--porcelain').split('\n')).toEqual(['M mine.txt', 'A  staged.txt', '?? loose.txt']);
});

test.each([
  ['an untracked file', {}],
  ['an ignored file', { '.git/info/exclude': 'a.txt' }],
])('a landing that would overwrite %s stops, and lands later with no new session', async (_, extra) => {
  const { p, args, finish } = await heldRun(['a'], checksOf('a'));
  p.write({ 'a.txt': 'bui', ...extra });
  expect(await finish()).toMatchObject({ status: 2, stderr: expect.stringContaining('a.txt') });
  expect((await p.pawl(...args)).status).toBe(2);
  expect(p.read('a.txt')).toBe('bui');
  p.write({ 'a.txt': null });
  expect((await p.pawl(...args)).status).toBe(0);
  expect(p.sessions()).toEqual(['coder a 1']);
});

test('nothing lands on a branch that the person switched to', async () => {
  const { p, run } = await heldRun(['a']);
  p.git('switch', '--quiet', '--create', 'mine');
  expect(await run.done).toMatchObject({ status: 2, stderr: expect.stringContaining('from main to mine') });
});

test('Ctrl-C saves the attempt, charges nothing and exits 130', async () => {
  const p = project({ features: ['a'], files: checksOf('a') });
  const args = ['run', '--attempts', '1', ...agent('[ -f begun ] || { touch begun; echo working; sleep 600; }')];
  const { child, done } = p.start(...args);
  await until(() => p.events('activity').some(({ text }) => text === 'working'));
  child.kill('SIGINT');
  expect((await done).status).toBe(130);
  expect(p.strays()).toEqual([]);
  expect((await p.pawl(...args)).status).toBe(0);
  expect(p.has('begun')).toBe(true);
});

test('rewording a passing feature reopens it, and has its check rewritten', async () => {
  const p = project({ features: ['a', 'b'] });
  await p.pawl('run', ...agent());
  p.commit({ 'feature_list.json': p.read('feature_list.json').replace('a.txt exists', 'a.txt says hello') });
  const script = `is coder && echo hello > a.txt; is tester && echo 'grep hello a.txt' > checks/a.sh; exit 0`;
  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  expect(p.subjects().slice(-2)).toEqual(['chore: reopen a', 'feat(a): Feature a']);
  expect(p.read('checks/a.sh')).toBe('grep hello a.txt\n');
});

test('a ninth note keeps the first, a repeat counts once, and one that is withdrawn reaches no session', async () => {
  const p = project({ features: ['a'], files: checksOf('a') });
  const say = (message) => steer(message, { projectDir: p.dir, environment: p.env });
  for (const at of [1, 2, 3, 4, 5, 6, 7, 8, 9, 9]) await say({ type: 'note', text: `Rule ${at}.` });
  expect((await p.pawl('status')).stdout).toContain('note:2 Rule 2.');
  expect((await p.pawl('withdraw', 'note:2')).stdout).toContain('Withdrawn');
  expect(await p.pawl('withdraw', 'note:2')).toMatchObject({ status: 2 });
  await p.pawl('run', ...agent());
  expect(
    p
      .prompts()[0]
      .match(/(?<=Rule )\d/g)
      .join(''),
  ).toBe('13456789');
  expect((await say({ type: 'note', text: 'x'.repeat(9000) })).effect).toContain(
    'no more room for 1 earlier note, from "Rule 1."',
  );
});

test('a blocked addition shows its words, and its skip can be undone', async () => {
  const p = project({ features: ['a'], files: checksOf('a') });
  await p.pawl('add', 'A search', ...agent('report question Why; exit'));
  expect((await p.pawl('status')).stdout).toContain('You asked: A search');
  expect((await p.pawl('skip', 'plan')).stdout).toContain('pawl retry add:1');
  expect((await p.pawl('run', ...agent())).status).toBe(0);
  await p.pawl('retry', 'add:1');
  expect((await p.status()).messages).toEqual([{ kind: 'add', id: 'add:1', text: 'A search' }]);
});

test('while a run is stopping, what is sent says that it waits for the next', async () => {
  const p = project({ features: ['a'], files: checksOf('a') });
  p.start('run', ...agent('sleep 600'));
  await until(() => p.events('agent-started').length > 0);
  await p.pawl('stop');
  expect((await p.pawl('add', 'More')).stdout).toContain('waits for the next one');
  expect((await p.pawl('note', 'Hello')).stdout).toContain('cannot reach 1 running session');
});
