import { expect, test } from 'vitest';
import { scriptModel, shell, use } from '../support/model.ts';
import { checksOf, HONEST, project, until } from '../support/project.ts';

const SERVER = `require('node:http').createServer((_, response) => {
  response.setHeader('content-type', 'text/html').end(require('node:fs').readFileSync('page.html'));
}).listen(process.env.PORT);`;

const PAGE = `<h1>Notes</h1><script>console.log('Chatter'); console.error('No font');</script>
<p role="status">One note</p>
<button onclick="if (confirm('Delete every note?')) document.querySelector('p').textContent = 'No notes'">Clear</button>`;

const SPEC = `import { expect, test } from '@playwright/test';
test('clears the notes', async ({ page }) => {
  await page.goto('/');
  page.once('dialog', (dialog) => dialog.accept());
  await page.getByRole('button', { name: 'Clear' }).click({ timeout: 2000 });
  await expect(page.getByRole('status')).toHaveText('No notes');
});`;

const feature = (id, ...depends_on) => ({ id, title: `Feature ${id}`, depends_on, acceptance: [`A user sees ${id}`] });
const addFeatures = (...features) => use('add_features', { project: 'Notes', features });
const workspaceOf = (call) => /working directory: ([^\s\\]+)/i.exec(call.body)[1];
const write = (path, content) => (call) => use('Write', { file_path: `${workspaceOf(call)}/${path}`, content });
const openApp = (call) => use('browser_navigate', { url: /It is running at (\S+?)\.\\n/.exec(call.body)[1] });

test('Claude takes a brief to a finished web app', async () => {
  const app = project();
  const sessions = {
    initializer: [
      addFeatures(feature('clear')),
      addFeatures(feature('help', 'claer')),
      addFeatures(feature('help', 'clear')),
      write('server.cjs', SERVER),
      shell(`echo 'exec node server.cjs' > init.sh; echo '<h1>Notes</h1>' > page.html`),
      use('restart_app'),
    ],
    'coder clear': [
      shell(`cat > page.html <<'END'\n${PAGE}\nEND`),
      openApp,
      use('browser_click', { element: 'Clear', target: 'button' }),
      use('browser_handle_dialog', { accept: true }),
      use('browser_snapshot'),
    ],
    'tester clear': [write('checks/clear.spec.ts', SPEC), use('run_checks', { ids: ['clear'] })],
    'coder help': [shell('echo Press Clear > HELP')],
    'tester help': [write('checks/help.sh', 'grep Clear HELP')],
  };
  const model = await scriptModel(app, ({ role, feature }) => sessions[feature ? `${role} ${feature}` : role]);

  const { status, text } = await app.pawl('run', 'A page of notes that can be cleared');

  expect(status, text).toBe(0);
  expect(await app.states()).toEqual({ clear: 'passing', help: 'passing' });
  expect([...new Set(model.calls.map(({ role }) => role))]).toEqual(['initializer', 'coder', 'tester', 'reviewer']);

  const [, refused, repaired, , , restarted] = model.resultsOf('initializer');
  expect(refused).toContain('claer');
  expect(repaired).toContain('The plan now has 2.');
  expect(restarted).toContain('It is running at');

  const lastOf = (role) => model.calls.findLast((call) => call.role === role && call.feature === 'clear');
  const [, opened, clicked, , page] = lastOf('coder').results;
  expect(opened).toMatch(/button "Clear"[^]*No font/);
  expect(opened).not.toContain('Chatter');
  expect(clicked).toContain('Delete every note?');
  expect(page).toContain('No notes');
  expect(lastOf('tester').results[1]).toContain('1 of 1 check passed.');
  expect(lastOf('tester').body).toContain('"media_type":"image/png"');

  const spent = app.events('spent');
  expect((await app.status()).spent).toBeCloseTo(spent[0].usd * model.calls.length);
  expect(app.git('ls-files').split('\n')).toEqual([
    '.pawl/proofs/clear.json',
    '.pawl/proofs/help.json',
    '.pawl/replay.mjs',
    'HELP',
    'README.md',
    'app_spec.txt',
    'checks/clear.spec.ts',
    'checks/help.sh',
    'claude-progress.txt',
    'feature_list.json',
    'init.sh',
    'page.html',
    'server.cjs',
  ]);
  expect(app.strays()).toEqual([]);
});

test('a plan survives SIGKILL, and a question about it is answered', async () => {
  const app = project();
  let steps = [addFeatures(feature('first')), () => new Promise(() => {})];
  const model = await scriptModel(app, () => steps);

  const killed = app.start('init', 'Two features');
  await until(() => model.calls.length === 2);
  killed.child.kill('SIGKILL');
  await killed.done;

  steps = [use('report', { kind: 'question', text: 'Which colour?' })];
  const asked = await app.pawl('init');
  expect(asked.status, asked.text).toBe(2);
  expect((await app.status()).needsYou).toMatchObject([{ kind: 'question', id: 'plan', text: 'Which colour?' }]);

  await app.pawl('answer', 'plan', 'Teal.');
  steps = [addFeatures(feature('second', 'first')), shell('echo true > init.sh')];
  const planned = await app.pawl('init');

  expect(planned.status, planned.text).toBe(0);
  expect(model.calls.at(-1).body).toContain('A: Teal.');
  expect(await app.states()).toEqual({ first: 'todo', second: 'todo' });
});

test('Claude may write any file and remove any data, since the sandbox is the guard', async () => {
  const app = project({ features: ['a'], files: checksOf('a') });
  const paths = ['.npmrc', '.husky/pre-commit', '.vscode/settings.json', '.claude/rules/style.md', 'a.txt'];
  const removal = shell('touch "$DATA_DIR/x"; rm -rf "$DATA_DIR"/* && echo emptied');
  const model = await scriptModel(app, () => [...paths.map((path) => write(path, '\n')), removal]);

  const { status, text } = await app.pawl('run');

  expect(status, text).toBe(0);
  expect(app.files()).toEqual(expect.arrayContaining(paths));
  expect(model.resultsOf('coder').at(-1)).toBe('emptied');
});

test("the opening lines name each role's model, and that is the one that is called", async () => {
  const app = project({
    features: ['a', 'b'],
    files: checksOf('b'),
    settings: { roles: { tester: { model: 'opus' } } },
  });
  const model = await scriptModel(app, () => [shell(HONEST)]);
  const modelOf = (role) => model.calls.findLast((call) => call.role === role).model;

  const first = await app.pawl('run', '--max-iterations', '1');
  expect(first.text.replace(/\s+/g, ' ')).toContain(`coder, reviewer, tidier: claude (${modelOf('coder')}), billed`);
  expect(first.text).toContain('tester: claude (opus), billed');
  // Claude's own default is the latest Opus, and Pawl's has to keep up with the SDK.
  expect(modelOf('tester')).toBe(modelOf('coder'));

  Object.assign(app.env, { ANTHROPIC_MODEL: 'claude-haiku-4-5', ANTHROPIC_CUSTOM_HEADERS: 'X-Team: shop' });
  expect((await app.pawl('run')).text).toContain('claude (claude-haiku-4-5)');
  expect(model.calls.at(-1)).toMatchObject({ model: 'claude-haiku-4-5', headers: { 'x-team': 'shop' } });
});
