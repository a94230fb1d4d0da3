import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { when } from '../runners/false-proofs/support.ts';
import { fakeGitHub } from '../support/github.ts';
import { agent, checksOf, planOf, project, serve, until } from '../support/project.ts';

const plans = (features, files = {}) =>
  when('is initializer', { 'feature_list.json': planOf(features), 'init.sh': '', ...files });
const filesOn = (git, ref) => git('ls-tree', '-r', '--name-only', ref).split('\n');
const subjectsOn = (git, range) => git('log', '--reverse', '--format=%s', range).split('\n');

test("--branch leaves the person's checkout alone while they edit, commit and switch", async () => {
  let isFree = false;
  const port = await serve((_, response) => void until(() => isFree).then(() => response.end()));
  const p = project({ files: { 'readme.txt': '' }, settings: { services: [port] } });
  const run = p.start(
    'run',
    'add X',
    '--branch',
    'team/x',
    ...agent(`is coder b && curl -s 127.0.0.1:${port}\n${plans(['a', 'b'])}`),
  );
  await until(() => run.output.stdout.includes('coder        b'));
  expect(await p.status()).toMatchObject({ branch: 'team/x', running: true, passing: 1 });
  p.git('switch', '--create', 'mine');
  p.commit({ 'mine.txt': '' });
  p.write({ 'b.txt': 'in the way', '.git/index.lock': '' });
  isFree = true;

  expect(await run.done).toMatchObject({ status: 0, stdout: expect.stringContaining('pawl pr --branch team/x') });
  p.write({ '.git/index.lock': null });
  expect([p.git('status', '--porcelain'), p.read('b.txt'), p.subjects().length]).toEqual(['?? b.txt', 'in the way', 2]);
  expect(subjectsOn(p.git.bind(p), 'main..team/x')).toEqual([
    'chore: plan the project',
    'feat(a): Feature a',
    'feat(b): Feature b',
  ]);
  expect((await p.pawl('verify')).stdout).toContain('2 passed');
});

test('each branch keeps its own attempts, and a checkout of it follows its landings', async () => {
  const p = project({ features: ['a'] });
  expect((await p.pawl('run', '--branch', 'x', '--attempts', '1', ...agent('is coder && exit'))).status).toBe(1);
  expect((await p.pawl('run', '--branch', 'y', ...agent())).status).toBe(0);
  expect((await p.pawl('status', '--branch', 'x')).stdout).toContain('✗ blocked');

  p.git('switch', 'x');
  await p.pawl('retry', 'a');
  expect((await p.pawl('run', ...agent())).status).toBe(0);
  expect([p.has('a.txt'), p.git('status', '--porcelain'), filesOn(p.git.bind(p), 'main')]).toEqual([
    true,
    '',
    ['feature_list.json', 'init.sh'],
  ]);
});

test('a plan that was made on a named branch is said to be there', async () => {
  const p = project({ files: { 'init.sh': 'true' } });
  const { stdout } = await p.pawl('init', 'Add a.', '--branch', 'x', ...agent(plans(['a'])));
  expect(stdout.replace(/\s+/g, ' ')).toMatch(/feature_list\.json on the branch x, .* pawl run --branch x/);
});

test.each(['-x', 'a..b', 'main/x'])('the branch name %s is refused before any session', async (name) => {
  const p = project({ features: ['a'] });
  expect(await p.pawl('run', `--branch=${name}`, ...agent())).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(name),
  });
  expect(p.git('branch', '--format=%(refname:short)')).toBe('main');
});

test('pawl pr keeps one draft up to date, with each criterion, its proof and what is left', async () => {
  const p = project({ features: [{ id: 'a', title: 'Tell @team <b>, closes #1' }, 'b'] });
  const github = fakeGitHub(p);
  await p.pawl('run', '--branch', 'x', '--max-iterations', '1', ...agent());
  expect(github.git('branch', '--format=%(refname:short)')).toBe('main');

  expect((await p.pawl('pr')).stdout).toContain('opened a draft pull request: https://github.example/team/app/pull/1');
  expect(github.pulls()).toMatchObject([{ draft: true, head: 'x', base: 'main' }]);
  expect(github.pulls()[0].body).toContain(
    '- [ ] Feature b (todo)\n\n## Tell @\u200Bteam \\<b\\>, closes #\u200B1\n\n- [x] a.txt exists (failed without the work)',
  );

  await p.pawl('run', '--branch', 'x', ...agent());
  expect((await p.pawl('pr', '--branch', 'x')).stdout).toContain('updated its pull request');
  expect(github.pulls().map(({ body }) => body.includes('Left to do'))).toEqual([false]);
  expect([github.git('rev-parse', 'x'), github.git('rev-parse', 'main')]).toEqual([
    p.git('rev-parse', 'x'),
    p.git('rev-parse', 'main'),
  ]);
});

test("it pushes over no one else's commits", async () => {
  const p = project({ features: ['a'] });
  const github = fakeGitHub(p);
  await p.pawl('run', '--branch', 'x', ...agent());
  await p.pawl('pr');
  const theirs = github.git('commit-tree', '-p', 'x', '-m', 'A suggestion', 'x^{tree}');
  github.git('update-ref', 'refs/heads/x', theirs);
  expect(await p.pawl('pr', '--code-only')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('did not push'),
  });
  expect(github.git('rev-parse', 'x')).toBe(theirs);
});

test("--code-only publishes the same commits without Pawl's files, once the project's tests pass on them", async () => {
  const p = project({ files: { 'suite.sh': 'true' } });
  const github = fakeGitHub(p);
  const script = plans(['a', 'b', 'c'], { 'checks/_project.sh': 'bash suite.sh' });
  await p.pawl('run', 'add X', '--branch', 'x', '-j', '3', ...agent(script));
  expect((await p.pawl('pr', '--code-only')).status).toBe(0);
  expect(filesOn(github.git, 'x')).toEqual(['a.txt', 'b.txt', 'c.txt', 'suite.sh']);
  expect(github.git('log', '--format=%B', 'main..x').split(/\n+/).sort()).toEqual(
    ['a', 'b', 'c'].map((id) => `feat(${id}): Feature ${id}`),
  );
  const pushed = github.git('rev-parse', 'x');
  await p.pawl('pr', '--code-only');
  expect(github.git('rev-parse', 'x')).toBe(pushed);

  p.git('switch', 'x');
  p.commit({ 'suite.sh': 'test -f feature_list.json' });
  expect(await p.pawl('pr', '--code-only')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('nothing was pushed'),
  });
  expect(github.git('rev-parse', 'x')).toBe(pushed);
});

test.each([[[]], [['--code-only']]])(
  'a run goes on after its pull request was squashed and merged: %j',
  async (flags) => {
    const p = project({ features: ['a', 'b'] });
    const github = fakeGitHub(p);
    await p.pawl('run', '--branch', 'x', '--max-iterations', '1', ...agent());
    await p.pawl('pr', ...flags);
    github.squash();
    expect((await p.pawl('pr', ...flags)).stderr).toContain('has nothing that main lacks');

    expect((await p.pawl('run', '--branch', 'x', ...agent())).status).toBe(0);
    expect((await p.pawl('pr', ...flags)).status).toBe(0);
    expect(subjectsOn(github.git, 'main..x')).toEqual(['feat(b): Feature b']);
    expect(github.pulls()[1]).toMatchObject({ title: 'Feature b', body: expect.not.stringContaining('Feature a') });
    github.squash();
    expect(filesOn(github.git, 'main')).toEqual(expect.arrayContaining(['a.txt', 'b.txt']));
  },
);

test('commits are signed when git is set to sign, in a copy too, and can be signed off', async () => {
  const p = project({ features: ['a', { id: 'b', passes: true }], files: { ...checksOf('b'), 'b.txt': '' } });
  const github = fakeGitHub(p);
  const key = `${p.home}/key`;
  const settings = {
    'gpg.format': 'ssh',
    'user.signingKey': key,
    'commit.gpgSign': 'true',
    'user.name': 'Test',
    'user.email': 'test@example.com',
  };
  for (const setting of Object.entries(settings)) p.git('config', ...setting);
  expect(await p.pawl('run', ...agent())).toMatchObject({ status: 2, stderr: expect.stringContaining('set to sign') });

  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  p.write({ '../signers': `test@example.com ${p.read('../home/key.pub')}` });
  expect((await p.pawl('run', '--branch', 'x', '--sign-off', ...agent())).status).toBe(0);
  await p.pawl('pr', '--code-only');
  const marks = [
    '-c',
    `gpg.ssh.allowedSignersFile=${p.root}/signers`,
    'log',
    '--format=%G? %(trailers:key=Signed-off-by,separator=)',
    'main..x',
  ];
  const good = 'G Signed-off-by: Test <test@example.com>';
  expect([p.git(...marks), github.git(...marks)]).toEqual([`${good}\n${good}`, good]);
});

test.each([
  ['commitlint', { 'commitlint.config.js': '' }, [], 'feat: export the CSV'],
  ['conventional commits', {}, Array(6).fill('fix(ui): a thing'), 'feat: export the CSV'],
  ['sentences', {}, Array(6).fill('Mend a thing'), 'Export the CSV.'],
  ['a setting', { 'pawl.json': '{"commitSubject": "[{id}] {title}"}' }, [], '[F1] Export the CSV.'],
])('messages follow %s', async (_, files, history, subject) => {
  const p = project({ features: [{ id: 'F1', title: 'Export the CSV.' }], files });
  for (const message of history) p.git('commit', '--allow-empty', '--message', message);
  await p.pawl('run', ...agent());
  expect(p.subjects().at(-1)).toBe(subject);
});

test("the code alone has none of the lines that keep the project's tools off Pawl's files", async () => {
  const manifest = (ignores, version) =>
    `{\n  "version": ${version},\n  "a": 1,\n  "xo": {\n${ignores}    "space": true\n  }\n}`;
  const p = project({ files: { 'package.json': `${manifest('', 1)}\n`, '.eslintignore': 'old\n' } });
  const github = fakeGitHub(p);
  const ignores = '    "ignores": [\n      "checks/**"\n    ],\n';
  const script =
    when('is initializer', {
      'feature_list.json': planOf(['a']),
      'init.sh': '',
      'package.json': manifest(ignores, 1),
      '.prettierignore': '# Pawl\nchecks\n/.pawl/',
      '.eslintignore': 'old\nchecks/\nbuilt',
    }) + when('is coder', { 'a.txt': '', 'package.json': manifest(ignores, 2) });
  await p.pawl('run', 'add a', '--branch', 'x', ...agent(script));
  expect((await p.pawl('pr', '--code-only')).status).toBe(0);
  expect(github.git('ls-tree', '--name-only', 'x')).toBe('.eslintignore\na.txt\npackage.json');
  expect(['package.json', '.eslintignore'].map((path) => github.git('show', `x:${path}`))).toEqual([
    manifest('', 2),
    'old\nbuilt',
  ]);
});

test('a pull request is about its own work, and not about the claims and the backlog that were there', async () => {
  const p = project({ features: [{ id: 'old', passes: true }, 'a', 'later'] });
  const github = fakeGitHub(p);
  await p.pawl('run', '--branch', 'x', '--trust-claims', '--max-iterations', '1', ...agent());
  await p.pawl('pr');
  const [{ title, body }] = github.pulls();
  expect([title, body.match(/Feature \w+/g)]).toEqual(['Feature a', ['Feature later', 'Feature a']]);
});
