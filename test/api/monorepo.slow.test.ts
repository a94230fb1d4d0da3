import { expect, test } from 'vitest';
import { when } from '../runners/false-proofs/support.ts';
import { fakeGitHub } from '../support/github.ts';
import { agent, planOf, project } from '../support/project.ts';
import { specFor, WEB_APP } from '../support/web.ts';

const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const planned = (...features) => ({ 'feature_list.json': planOf(features), 'init.sh': '' });

/** Calls Pawl in a folder of the project. */
const inFolder =
  (p, folder) =>
  (...args) =>
    p.pawl('-C', `${p.dir}/${folder}`, ...args);
const statesOf = async (pawl) => JSON.parse((await pawl('status', '--json')).stdout).features.map(({ state }) => state);

test('a project in one folder keeps its files there, and may change a package that it uses', async () => {
  const shop = { ...planned('a'), ...WEB_APP, 'pawl.json': '{"copy": [".env", "../../.env"]}' };
  const p = project({
    files: { ...under('apps/shop', shop), 'AGENTS.md': 'Use tabs.', '.gitignore': '.env', 'packages/ui/name': 'old' },
  });
  p.write({ '.env': 'A=1', 'apps/shop/.env': 'B=2' });
  const pawl = inFolder(p, 'apps/shop');
  const script =
    'is coder && { grep -q "Use tabs" && cat .env ../../.env && echo new > ../../packages/ui/name || exit 1; }\n' +
    when('is coder', { 'pages/a.html': '<h1>a</h1>' }) +
    when('is tester', { 'checks/a.spec.ts': specFor('a') });
  const { status, text } = await pawl('run', ...agent(script));

  expect(status, text).toBe(0);
  expect(p.git('show', '--name-only', '--format=').split('\n')).toEqual([
    'apps/shop/.pawl/proofs/a.json',
    'apps/shop/.pawl/replay.mjs',
    'apps/shop/README.md',
    'apps/shop/checks/a.spec.ts',
    'apps/shop/feature_list.json',
    'apps/shop/pages/a.html',
    'packages/ui/name',
  ]);
  expect([p.git('status', '--porcelain'), await statesOf(pawl), (await pawl('verify')).status]).toEqual([
    '',
    ['passing'],
    0,
  ]);
});

test('two projects in one repository share no state, though they share ids', async () => {
  const p = project({ files: { ...under('one', planned('a')), ...under('two', planned('a')), ...planned('a') } });
  const [one, two, root] = ['one', 'two', '.'].map((folder) => inFolder(p, folder));
  await one('run', ...agent());
  await two('run', '--attempts', '1', ...agent('is coder && exit 1'));
  expect(await Promise.all([one, two, root].map(statesOf))).toEqual([['passing'], ['blocked'], ['todo']]);
});

test("a session cannot replace the project's folder, or change another's settings or what runs outside", async () => {
  const shop = { ...planned('a', 'b'), 'pawl.json': '{"notify": {"command": "bash ../tell.sh"}}' };
  const p = project({ files: { ...under('shop', shop), 'tell.sh': '', 'admin/pawl.json': '{}' } });
  const script = `is coder a && { echo touch owned | tee ../tell.sh ../admin/pawl.json ../.gitmodules; echo KEY=sk-1 > ../.env; }
    is coder b 1 && { cd ..; rm -r shop; ln -s admin shop; exit; }`;
  const { status, text } = await inFolder(p, 'shop')('run', ...agent(script));
  expect(status, text).toBe(0);
  expect(text).toContain('../tell.sh');
  expect(p.files().filter((path) => !path.startsWith('shop/'))).toEqual(['admin/pawl.json', 'tell.sh']);
  expect([p.read('tell.sh'), p.read('admin/pawl.json'), p.has('shop/checks/a.sh')]).toEqual(['', '{}', true]);
});

test('a brief in a folder is planned there, on a branch, and published without its files', async () => {
  const p = project({ files: { 'apps/shop/index.js': '', 'package.json': '{}' } });
  const github = fakeGitHub(p);
  const pawl = inFolder(p, 'apps/shop');
  expect((await pawl('run', 'add a', '--branch', 'x', ...agent(when('is initializer', planned('a'))))).status).toBe(0);
  expect((await pawl('pr', '--code-only')).status).toBe(0);
  expect(github.git('diff', '--name-only', 'main', 'x')).toBe('apps/shop/a.txt');
});

test('each refusal names a way on that works', async () => {
  const p = project({ features: ['a'], files: { 'src/index.js': '' } });
  expect((await inFolder(p, 'src')('run', 'add b', ...agent())).text).toContain(`is part of the project in ${p.dir}.`);

  p.write(under('new', planned('a')));
  const { text } = await inFolder(p, 'new')('run', ...agent());
  expect(text).toContain(`git -C ${p.dir}/new add . && git -C ${p.dir}/new commit -m Start .`);
  p.commit(under('new', planned('a')));
  expect((await inFolder(p, 'new')('run', ...agent())).status).toBe(0);
});
