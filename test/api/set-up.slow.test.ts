import { expect, test } from 'vitest';
import { RULING, SECOND_LOOK, summaries, when } from '../runners/false-proofs/support.ts';
import { agent, checksOf, planOf, project, put, serve } from '../support/project.ts';
import { specFor, WEB_APP } from '../support/web.ts';

const MANIFEST = '{"scripts": {"test": "test ! -f bug"}}';
const SETS_UP = {
  'init.sh': 'mkdir -p built',
  'checks/_project.sh': 'bash checks/_unit.sh',
  'checks/_unit.sh': 'npm test --silent',
};

test("a plan that is adopted gets its set-up first, and the project's tests then guard every landing", async () => {
  const files = {
    'prd.json': planOf([{ id: 'old', passes: true }, 'a']),
    'package.json': MANIFEST,
    'checks/old.sh': 'test -d built',
  };
  const p = project({ files });
  await p.pawl('run', '--attempts', '1', ...agent(`${when('is initializer', SETS_UP)}touch bug`));
  expect(p.prompts()[0]).toContain('The project has no init.sh, and no checks/_project.sh.');
  expect([p.events('reopened'), p.setbacks(), await p.states()]).toEqual([
    [],
    ['a project-check'],
    { old: 'passing', a: 'blocked' },
  ]);
});

test('so does a first plan that leaves the tests out', async () => {
  const p = project({ files: { 'package.json': MANIFEST } });
  const script =
    when('is initializer && [ -f init.sh ]', SETS_UP) +
    when('is initializer', { 'init.sh': '', 'feature_list.json': planOf(['a']) });
  expect((await p.pawl('init', 'add X', ...agent(script))).status).toBe(0);
  expect(p.subjects().slice(1)).toEqual(['chore: plan the project', 'chore: set the project up']);
});

test('an initializer that finds nothing to set up is not asked again', async () => {
  const p = project({ files: { 'feature_list.json': planOf(['a', 'b']) } });
  await p.pawl('run', '--max-iterations', '1', ...agent());
  expect((await p.pawl('run', ...agent())).status).toBe(0);
  expect(p.sessions().filter((session) => session.startsWith('initializer'))).toHaveLength(1);
});

test('what only the person may grant is one question, and their own set-up ends it', async () => {
  const p = project({ files: { 'feature_list.json': planOf(['a']) } });
  expect((await p.pawl('run', ...agent("is initializer && report question 'Add services: 5432'"))).stdout).toContain(
    'pawl answer setup',
  );
  p.commit({ 'init.sh': '' });
  expect((await p.pawl('run', ...agent())).status).toBe(0);
});

const COLLECTS = '! ls checks/*.spec.ts 2>/dev/null | grep -vxFf .ignore';

test('a runner that trips over checks is found while the initializer is there', async () => {
  const p = project({ features: ['a'], files: { 'package.json': MANIFEST, '.ignore': '' } });
  const script =
    when("is initializer '' 1", { 'checks/_project.sh': COLLECTS }) +
    when('is initializer', { 'checks/_project.sh': 'true' });
  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  expect(summaries(p)).toEqual([expect.stringContaining('trips over sample checks')]);
  expect(p.files().filter((path) => path.includes('sample'))).toEqual([]);
});

const NOT_SLOPPY = { features: ['a'], files: { 'checks/_project.sh': '! grep -rl "sloppy$" checks *.txt' } };

test("a complaint about a tester's file goes to a tester", async () => {
  const p = project(NOT_SLOPPY);
  await p.pawl('run', '--attempts', '1', ...agent(when('is tester a 1', { 'checks/a.sh': 'test -f a.txt # sloppy' })));
  expect([p.setbacks(), await p.states()]).toEqual([['a no-usable-check'], { a: 'passing' }]);
  expect(summaries(p)[0]).toBe('checks/_project.sh objects to checks/a.sh.');
  expect(p.prompts()[2]).toContain('checks/a.sh:\n\ntest -f a.txt # sloppy');
});

test('one about the code goes to the coder', async () => {
  const p = project(NOT_SLOPPY);
  await p.pawl('run', '--attempts', '1', ...agent(when('is coder a', { 'a.txt': 'sloppy' })));
  expect(p.setbacks()).toEqual(['a project-check']);
});

test("one about Pawl's own files goes to the initializer, and nobody is charged", async () => {
  const p = project({
    features: ['a'],
    files: { ...checksOf('a'), 'checks/_project.sh': '[ -f .prettierignore ] || [ ! -d .pawl ]' },
  });
  expect(
    (await p.pawl('run', '--attempts', '1', ...agent(when('is initializer', { '.prettierignore': '.pawl' })))).status,
  ).toBe(0);
  expect([p.sessions(), p.setbacks()]).toEqual([['coder a 1', 'initializer pawl:setup 1'], []]);
});

test("a job's database is dropped when the job ends", async () => {
  const databases = new Set();
  const port = await serve(
    ({ method, url }, response) => (databases[method === 'PUT' ? 'add' : 'delete'](url), response.end()),
  );
  const call = (method) => `curl -sX ${method} 127.0.0.1:${port}/$PAWL_JOB`;
  const p = project({
    features: ['a', 'b'],
    files: { 'init.sh': call('PUT'), 'checks/_teardown.sh': call('DELETE') },
    settings: { services: [port] },
  });
  databases.add('/yours');
  expect((await p.pawl('run', '-j', '2', ...agent())).status).toBe(0);
  expect([...databases]).toEqual(['/yours']);
});

test("the project's own suite finds the person's browsers, and cannot change them", async () => {
  const check =
    'set -e; "$PLAYWRIGHT_BROWSERS_PATH/firefox-1/run"; ! touch "$PLAYWRIGHT_BROWSERS_PATH/firefox-1/new"; "$CHROME_BIN" --version';
  const p = project({ features: ['a'], files: { 'checks/_project.sh': check } });
  delete p.env.PLAYWRIGHT_BROWSERS_PATH;
  put(`${p.home}/.cache/ms-playwright/firefox-1/run`, '#!/bin/sh');
  expect([(await p.pawl('verify')).status, p.has('../home/.cache/ms-playwright/firefox-1/new')]).toEqual([0, false]);
});

test('with url set, a back end stays on the port that the page expects', async () => {
  const servers = `const { createServer } = require('node:http');
createServer((_, r) => r.end('api')).listen(process.env.PORT || 3000, () =>
  createServer(async (_, r) => r.end('page ' + (await (await fetch('http://127.0.0.1:3000')).text()))).listen(5173));`;
  const files = {
    'init.sh': 'exec node servers.cjs',
    'servers.cjs': servers,
    'checks/a.sh': 'test "$(curl -s $APP_URL)" = "page api"',
  };
  const p = project({ features: [{ id: 'a', passes: true }], files, settings: { url: 'http://127.0.0.1:5173' } });
  expect((await p.pawl('verify')).status).toBe(0);
});

const IN_THEIR_RUNNER = when('is tester a', {
  'test/a.test.sh': 'test -f a.txt',
  'checks/a.sh': 'bash test/a.test.sh',
});
const SUITE = {
  'checks/_project.sh': 'for file in test/*.test.sh; do bash $file || exit; done',
  'test/old.test.sh': '',
};

test("a tester's test among the project's own lands, and is then locked like a check", async () => {
  const p = project({ features: ['a', 'b'], files: SUITE });
  const script = `${when('is coder a 1')}is coder && echo true > test/a.test.sh; is coder b && rm a.txt; ${when(SECOND_LOOK)}${IN_THEIR_RUNNER}`;
  await p.pawl('run', ...agent(script));
  expect([await p.states(), p.read('test/a.test.sh')]).toEqual([{ a: 'passing', b: 'blocked' }, 'test -f a.txt\n']);
  expect(p.leftOut()).toEqual(Array(4).fill('test/a.test.sh'));
});

test('a ruling can change it, a rewording removes it, and no tester changes a test that was there', async () => {
  const p = project({ features: ['a', 'b'], files: SUITE });
  const renames = `is coder b && { mv a.txt renamed.txt; report dispute 'A new name.'; }; is tester && echo false > test/old.test.sh\n`;
  const args = agent(renames + when(RULING, { 'test/a.test.sh': 'test -f renamed.txt' }) + IN_THEIR_RUNNER);
  expect((await p.pawl('run', '--attempts', '1', ...args)).status).toBe(0);
  expect([p.read('test/a.test.sh'), p.read('test/old.test.sh')]).toEqual(['test -f renamed.txt\n', '']);

  p.commit({ 'feature_list.json': p.read('feature_list.json').replace('a.txt exists', 'Other') });
  await p.pawl('run', '--max-iterations', '0', ...args);
  expect(p.has('test/a.test.sh')).toBe(false);
});

test("a check can use the project's import aliases", async () => {
  const files = {
    ...WEB_APP,
    'pages/a.html': '<h1>a</h1>',
    'tsconfig.json': '{ "extends": "./base.json", /* yes */ }',
    'base.json': '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
    'src/routes.ts': "export const path: string = '/a';",
    'checks/a.spec.ts': `import { path } from '@/routes';\n${specFor('a').replace("'/a'", 'path')}`,
  };
  const p = project({ features: [{ id: 'a', passes: true }], files });
  expect(await p.pawl('verify')).toMatchObject({ status: 0, stdout: expect.stringContaining('1 passed') });
});

test("the project's own suite has the app to itself, and may wipe its data", async () => {
  const files = {
    ...WEB_APP,
    'init.sh': `touch $DATA_DIR/schema; ${WEB_APP['init.sh']}`,
    'checks/_project.sh': 'test "$(ls $DATA_DIR)" = schema && rm $DATA_DIR/schema',
    'checks/a.sh': 'test -f a.txt && test -f $DATA_DIR/schema && touch $DATA_DIR/row',
  };
  const p = project({ features: ['a', 'b'], files });
  expect((await p.pawl('run', ...agent())).status).toBe(0);
  expect([p.setbacks(), p.events('check-flaky', 'check-collides', 'excused')]).toEqual([[], []]);
});
