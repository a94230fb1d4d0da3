import { expect, test } from 'vitest';
import { agent, checksOf, project, serve, until } from '../../support/project.ts';
import { specFor, WEB_APP } from '../../support/web.ts';
import { proofOf, summaries, when } from './support.ts';

/** A command that returns once `isOver(path)` holds. */
async function waiting(isOver) {
  const port = await serve((request, response) => void until(() => isOver(request.url)).then(() => response.end()));
  return { wait: `curl -s http://127.0.0.1:${port}`, settings: { services: [port] } };
}
const JUNK = when('is tester b', { 'checks/b.sh': 'test -f a.txt' }) + when('is coder b', { junk: '' });

test("a check that looks for another feature's work is no proof, though that landed after its coder began", async () => {
  const { wait, settings } = await waiting(() => p.has('a.txt'));
  const p = project({ features: ['a', 'b'], settings });
  await p.pawl('run', '-j', '2', ...agent(`is coder b && ${wait}\n${JUNK}`));
  expect(await p.states()).toEqual({ a: 'passing', b: 'blocked' });
  expect(summaries(p)[0]).toBe('checks/b.sh passes without the work, so it proves nothing.');
});

test.each([
  ['junk does not land', 'test -f a.txt || test -f junk', 'blocked'],
  ['honest work lands, with a proof at the new tip', 'test -f junk', 'passing'],
])('when the branch moves between the proof and the gate, %s', async (_, check, state) => {
  // The gate holds a until b has been seen to fail on the commit before it.
  const { wait, settings } = await waiting((path) =>
    path === '/gate' ? p.events('proved').length > 0 : p.events('step-started').some(({ kind }) => kind === 'gate'),
  );
  const p = project({ features: ['a', 'b'], files: { 'checks/a.sh': `test -f a.txt && ${wait}/gate` }, settings });
  await p.pawl(
    'run',
    '-j',
    '2',
    ...agent(`is coder b && ${wait}\n${when('is tester b', { 'checks/b.sh': check })}${JUNK}`),
  );
  expect(await p.states()).toEqual({ a: 'passing', b: state });
  expect(p.events('proof-outdated')).toHaveLength(Number(state === 'blocked'));
  expect(p.has('junk') && proofOf(p, 'b').failed.commit).toBe(state === 'passing' && p.git('rev-parse', 'HEAD~'));
});

test.each([
  ['test/a.test.sh', 'bash test/a.test.sh'],
  ['src/a.test.js', 'node src/a.test.js'],
  ['tests/test_a.py', 'python3 tests/test_a.py'],
  ['scripts/verify-a.js', 'node scripts/verify-a.js'],
  ['package.json', 'npm run test:a'],
])("a check that runs the coder's empty %s is no proof", async (path, check) => {
  const p = project({ features: ['a'], files: { 'package.json': '{}' } });
  const empty = path === 'package.json' ? '{"scripts": {"test:a": "true"}}' : '';
  const script =
    when('is coder', { [path]: empty }) +
    when('is tester', { 'checks/a.sh': check }, 'is tester a 2 && report already-works Yes');
  expect((await p.pawl('run', ...agent(script))).status).toBe(1);
  expect(summaries(p).slice(0, 2)).toEqual([
    expect.stringContaining('passes without the work'),
    expect.stringContaining('passes against a blank app'),
  ]);
});

test("a check that runs the coder's real test is one, even where the app's build would choke on that test", async () => {
  const init = 'for file in test/*.sh; do [ ! -f "$file" ] || bash "$file"; done';
  const p = project({ features: ['a'], files: { 'init.sh': init } });
  const script =
    when('is coder', { 'a.txt': '', 'test/a.sh': 'test -f a.txt' }) +
    when('is tester', { 'checks/a.sh': 'bash test/a.sh' });
  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  expect([p.sessions(), proofOf(p, 'a').failed.against]).toEqual([['coder a 1', 'tester a 1'], 'before']);
});

test('a spec that cannot load without the work is not red', async () => {
  const p = project({ features: ['a'], files: WEB_APP });
  const imports = `import { expect, test } from '@playwright/test';\nimport '../new.js';\ntest('it', () => expect(1).toBe(1));`;
  const script = [
    when('is coder', { 'new.js': '', 'pages/a.html': '<h1>a</h1>' }),
    when('is tester a 1', { 'checks/a.spec.ts': imports }),
    when('is tester', { 'checks/a.spec.ts': specFor('a') }),
  ];
  expect((await p.pawl('run', '--attempts', '1', ...agent(script.join('')))).status).toBe(0);
  expect(summaries(p)).toEqual([expect.stringContaining('cannot run without the work')]);
});

test('a check that fails only outside its criteria is not red', async () => {
  const p = project({ features: [{ id: 'a', acceptance: ['One', 'Two'] }] });
  await p.pawl('run', ...agent(when('is tester', { 'checks/a.sh': 'echo "ok - 1,2: both"; test -f a.txt' })));
  expect(summaries(p)[0]).toContain("in no criterion's case");
});

test('a claim that the feature was there already does not weaken a proof that can be had', async () => {
  const p = project({ features: ['a', 'b'], files: checksOf('b') });
  await p.pawl('run', ...agent('report already-works Yes'));
  expect(proofOf(p, 'a').failed.against).toBe('before');
});

test("a check that needs a file which its tester may not write is the tester's fault", async () => {
  const p = project({ features: ['a'] });
  const script = when('is tester a 1', { 'checks/lib.sh': 'test -f a.txt', 'checks/a.sh': 'source checks/lib.sh' });
  expect((await p.pawl('run', '--attempts', '1', ...agent(script))).status).toBe(0);
  expect(summaries(p)).toEqual([expect.stringContaining('checks/lib.sh could not be kept')]);
});
