import { expect, test } from 'vitest';
import { agent, checksOf, project } from '../support/project.ts';
import { specFor, WEB_APP, writes } from '../support/web.ts';

const QUICKSTART =
  '\uFEFF[\r\n\t{"description": "First", "steps": ["x"], "passes": true},\r\n\t// later\r\n\t{"description": "Second", "passes": true},\r\n\t{"description": "Third", "passes": false},\r\n]';

test('claims are proven, and those that fail are reopened and built', async () => {
  const p = project({ files: { 'feature_list.json': QUICKSTART, 'init.sh': 'true', 'F001.txt': '' } });
  expect(await p.status()).toMatchObject({ total: 3, claimed: 2, passing: 0 });
  expect(
    (await p.pawl('run', '--project-dir', p.dir, '--max-iterations', '5', '--model', 'any', ...agent())).status,
  ).toBe(0);
  expect(p.subjects().slice(1)).toEqual([
    'chore: adopt the plan',
    'feat(F001): First',
    'chore: reopen F002',
    'feat(F002): Second',
    'feat(F003): Third',
  ]);
  expect(p.sessions().sort()).toEqual([
    'coder F002 1',
    'coder F003 1',
    'second-look F002 1',
    'tester F001 1',
    'tester F002 1',
    'tester F003 1',
  ]);
  expect((await p.status()).features.map(({ proof }) => proof.against)).toEqual(['blank', 'before', 'before']);
  expect(p.read('feature_list.json').replace(/"id": "F00\d", /g, '')).toBe(QUICKSTART.replace('false', 'true'));
});

test('--trust-claims leaves claims as they are, and builds on them', async () => {
  const p = project({ features: [{ id: 'a', passes: true }, 'b:a'] });
  expect((await p.pawl('run', '--trust-claims', ...agent())).status).toBe(0);
  expect(await p.states()).toEqual({ a: 'claimed', b: 'passing' });
});

test('the plan and the checks can have other names, and there need be no init.sh', async () => {
  const files = { 'docs/todo.json': '{"userStories": [{"id": 7, "name": "Seven", "status": "todo"}]}' };
  const p = project({ files, settings: { checks: 'test/e2e/' } });
  const script = `is tester && { mkdir -p test/e2e; echo 'test -f 7.txt' > test/e2e/7.sh; exit; }`;
  expect((await p.pawl('run', '--plan', 'docs/todo.json', ...agent(script))).status).toBe(0);
  expect(p.prompts().at(-1)).toContain('test/e2e/7.spec.ts');
  expect(await p.states()).toEqual({ 7: 'passing' });
});

test('status reads a plan that is in no repository', async () => {
  const p = project();
  p.write({ 'prd.json': '{"stories": [{"title": "A", "passes": true}, {"title": "B"}]}' });
  expect(await p.status()).toMatchObject({ total: 2, claimed: 1 });
  expect(JSON.parse((await p.pawl('status', '--json', '-C', p.home, '--plan', `${p.dir}/prd.json`)).stdout).total).toBe(
    2,
  );
  expect(p.has('.git')).toBe(false);
});

test("what the person's commit broke is reopened, and repaired before anything new", async () => {
  const features = [
    { id: 'new', priority: 0 },
    { id: 'old', priority: 1, passes: true },
  ];
  const p = project({ features, files: checksOf('new', 'old') });
  expect((await p.pawl('run', ...agent())).status).toBe(0);
  expect(p.subjects().slice(1)).toEqual(['chore: reopen old', 'feat(old): Feature old', 'feat(new): Feature new']);
});

test('a project check that fails on the branch is repaired first, and joins every gate', async () => {
  const p = project({
    features: ['a'],
    files: { ...checksOf('a'), 'checks/_project.sh': '! grep -r TODO src', 'src/x': 'TODO' },
  });
  const script = `is coder '' && { echo clean > src/x; exit; }; is coder a 1 && echo TODO > src/y; is coder a 2 && rm src/y`;
  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  expect(p.subjects().slice(1)).toEqual(["fix: repair the project's own check", 'feat(a): Feature a']);
  expect(p.setbacks()).toEqual(['a project-check']);
});

const serves = (port) => `node -e "require('http').createServer((_, r) => r.end('hello')).listen(${port})"`;
test.each([
  ['stays in the foreground', serves('$PORT'), {}],
  ['leaves a server that holds stdout', `${serves('$PORT')} &`, {}],
  ['detaches its server', `setsid nohup ${serves('$PORT')} >/dev/null 2>&1 &`, {}],
  ['uses a fixed port', serves(3000), {}],
  [
    'prints which of its ports is the app',
    `node -e "require('net').createServer().listen(4000)" & echo Open http://localhost:3000/; ${serves(3000)}`,
    {},
  ],
  [
    'has its url in the settings',
    `node -e "require('net').createServer().listen(4000)" & ${serves(3000)}`,
    { url: 'http://localhost:3000' },
  ],
  [
    'was saved on Windows',
    `\uFEFF#!/bin/bash\r\nset -eu\r\ncd "$(dirname "\${BASH_SOURCE[0]}")"\r\n${serves('$PORT')}\r\n`,
    {},
  ],
  ['asks a question, and kills by name', `read -p 'Start? ' answer; pkill -f node; pkill node; ${serves('$PORT')}`, {}],
])('an init.sh that %s works', async (_, init, settings) => {
  const files = { 'init.sh': init, 'checks/a.sh': 'curl -s "$APP_URL" | grep hello\r\n' };
  const p = project({ features: [{ id: 'a', passes: true }], files, settings });
  expect(await p.pawl('verify')).toMatchObject({ status: 0, stdout: expect.stringContaining('1 passed') });
});

test('what init.sh does to files never lands, lockfiles aside', async () => {
  const init =
    'echo stub > source.js; date +%N > generated.txt; echo started >> server.log; echo locked > package-lock.json; [ -f config ] || echo default > config';
  const p = project({ features: ['a'], files: { ...checksOf('a'), 'init.sh': init, 'source.js': 'real\n' } });
  expect((await p.pawl('run', ...agent('cat source.js; echo mine > config'))).status).toBe(0);
  expect(p.outputs()).toEqual(['real\n']);
  expect(p.git('show', '--name-only', '--format=').split('\n')).toEqual([
    '.pawl/proofs/a.json',
    'a.txt',
    'claude-progress.txt',
    'config',
    'feature_list.json',
    'package-lock.json',
  ]);
});

test('an init.sh that starts nothing, for an app that needs a server, is repaired by a session', async () => {
  const files = {
    ...WEB_APP,
    'init.sh': 'echo Now run node server.cjs',
    'pages/a.html': '<h1>a</h1>',
    'checks/a.spec.ts': specFor('a'),
  };
  const p = project({ features: [{ id: 'a', passes: true }], files });
  expect((await p.pawl('run', ...agent(writes('init.sh', WEB_APP['init.sh'])))).status).toBe(0);
  expect(p.prompts()).toEqual([expect.stringContaining('init.sh starts no server')]);
});
