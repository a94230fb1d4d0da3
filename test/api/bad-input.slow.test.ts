import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { which } from '../../src/system/files.ts';
import { agent, checksOf, planOf, project, put, serve, until } from '../support/project.ts';

/** Leaves only these programs on the project's PATH. */
function onlyPrograms(p, ...names) {
  const bin = join(p.root, 'bin');
  mkdirSync(bin);
  for (const name of names) symlinkSync(which(name, p.env), join(bin, name));
  Object.assign(p.env, { PATH: bin, PLAYWRIGHT_BROWSERS_PATH: bin });
}

test.each([
  ['no brief', ['run', ...agent()], /no brief[^]*pawl run "what to build"/],
  ['an empty brief', ['run', ' ', ...agent()], /is empty/],
  ['a missing brief file', ['run', '--brief', 'nowhere.txt', ...agent()], /nowhere\.txt/],
  ['no key', ['run', 'A tool'], /export ANTHROPIC_API_KEY/],
  ['a budget that cannot be enforced', ['run', 'A tool', '--budget', '5', ...agent()], /reports no cost/],
  ['a bad duration', ['run', 'A tool', '--session-timeout', '5', ...agent()], /--session-timeout.*90s/],
  ['a bad count', ['run', 'A tool', '-j', '0', ...agent()], /--jobs/],
  ['an unknown agent', ['run', 'A tool', '--agent', 'nobody'], /--agent.*claude/],
  ['an unknown flag', ['run', '--frobnicate'], /--frobnicate/],
  ['status with no project', ['status'], /no plan/],
])('%s ends in status 2, and no folder is made', async (_, args, message) => {
  const p = project();
  const { status, stderr } = await p.pawl(...args);
  expect(stderr).toMatch(message);
  expect(status).toBe(2);
  expect(existsSync(p.dir)).toBe(false);
});

test.each([
  ['browser', ['git', 'bwrap', 'socat', 'true'], /needs Chromium[^]*Type: node .*system\.js/],
  ['sandbox', ['git'], /needs bubblewrap[^]*--no-sandbox/],
])('no %s ends in status 2, with the fix', async (_, programs, message) => {
  const p = project();
  onlyPrograms(p, ...programs);
  expect(await p.pawl('run', 'A tool', ...agent())).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
  expect(existsSync(p.dir)).toBe(false);
});

test('a folder that has files and is no repository is left alone', async () => {
  const p = project();
  p.write({ 'thesis.tex': 'precious' });
  expect(await p.pawl('run', 'A tool', ...agent())).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/thesis\.tex[^]*git .* init/),
  });
  expect(readdirSync(p.dir)).toEqual(['thesis.tex']);
});

test.each([
  ['a broken plan', { 'feature_list.json': '{"features": [' }, {}, /feature_list\.json:1/],
  ['a wrong dependency', { 'feature_list.json': planOf(['save', 'b:svae']) }, {}, /svae/],
  [
    'an uncommitted plan',
    {},
    { 'feature_list.json': planOf(['b']) },
    /uncommitted changes in feature_list\.json[^]*commit/,
  ],
  ['an uncommitted check', {}, checksOf('a'), /uncommitted changes in checks\/a\.sh/],
  ['empty settings', { 'pawl.json': '' }, {}, /pawl\.json is empty/],
  ['a misspelt setting', { 'pawl.json': '{"atempts": 2}' }, {}, /pawl\.json.*atempts/],
  ['a checks folder outside the project', { 'pawl.json': '{"checks": "../x"}' }, {}, /checks.*inside the project/],
  ['a file in place of the checks', { checks: '' }, {}, /checks is a file/],
  [
    'a file to copy over a check',
    { ...checksOf('a'), 'pawl.json': '{"copy": ["checks"]}' },
    {},
    /cannot be given what "copy"/,
  ],
  ['two checks for a feature', { 'checks/a.sh': '', 'checks/a.spec.ts': '' }, {}, /two checks/],
  [
    'an init.sh that fails',
    { 'init.sh': 'echo no such module; exit 1', 'feature_list.json': '[{"title": "A"}]' },
    {},
    /no such module[^]*bash init\.sh/,
  ],
  [
    'an init.sh that never gets ready',
    { 'init.sh': 'sleep 600', 'pawl.json': '{"startTimeout": "1s"}' },
    {},
    /not ready after 1s/,
  ],
])('%s ends in status 2, with no session and no commit', async (_, files, uncommitted, message) => {
  const p = project({ features: ['a'], files });
  p.write(uncommitted);
  const before = p.git('status', '--porcelain');
  const { status, stderr } = await p.pawl('run', ...agent());
  expect(stderr).toMatch(message);
  expect(status).toBe(2);
  expect([p.subjects(), p.sessions(), p.git('status', '--porcelain')]).toEqual([['By hand'], [], before]);
});

test('ids and titles stay text in shells, paths and refs', async () => {
  const ids = ['../../escape', '$(touch pwned); `x`', '-rf', '_project', 'a..b.lock', '菜谱 一', 'x'.repeat(300)];
  const title = '"; touch pwned\n\nPawl-Task: other\u001b[31m';
  const p = project({ features: ids.map((id) => ({ id, title })) });
  const script = `name=$(printf %s "$PAWL_FEATURE" | cksum | cut -d' ' -f1)
is coder && touch "$name"
is tester && mkdir -p checks && echo "test -f $name" > "$(sed -n 's/^Write .*, or \\(.*\\)\\.$/\\1/p')"
exit 0`;
  const { status, text } = await p.pawl('run', '-j', '4', ...agent(script));
  expect(status, text).toBe(0);
  expect(text).not.toContain('\u001b');
  expect((await p.status()).features).toEqual(
    ids.map((id) => expect.objectContaining({ id, state: 'passing', proof: expect.anything() })),
  );
  expect(readdirSync(join(p.dir, 'checks'))).toHaveLength(ids.length);
  expect([p.has('pwned'), p.has('checks/_project.sh')]).toEqual([false, false]);
});

test.each([
  ['a file', (p) => (put(`${p.root}/brief`, 'word '.repeat(1_000_000)), `${p.root}/brief`)],
  ['a file with no end', () => '/dev/zero'],
])('a brief that is too large, as %s, is refused at once', async (_, make) => {
  const p = project();
  const { status, stderr } = await p.pawl('run', '--brief', make(p), ...agent());
  expect([status, stderr, existsSync(p.dir)]).toEqual([2, expect.stringContaining('limit of 500 KB'), false]);
});

test('a large brief is taken whole, and one that is no longer needed may be any size', async () => {
  const p = project();
  p.write({ 'app_spec.txt': 'word '.repeat(90_000) });
  await p.pawl('init', ...agent(`wc -c; echo true > init.sh; echo '[{"id": "a", "title": "A"}]' > feature_list.json`));
  expect(Number(p.outputs()[0])).toBeGreaterThan(450_000);
  p.commit({ 'app_spec.txt': 'word '.repeat(1_000_000) });
  expect((await p.pawl('run', ...agent())).status).toBe(0);
});

test('scripts can open their streams by name', async () => {
  const files = {
    'init.sh': 'echo starting > /dev/stderr',
    'checks/a.sh': 'echo checking > /dev/stdout && test -f a.txt',
  };
  const p = project({ features: ['a'], files });
  expect((await p.pawl('run', ...agent('cat /dev/stdin | tee /dev/stderr > /dev/null || exit'))).status).toBe(0);
  expect(p.outputs()).toEqual(p.prompts());
});

test('a proxy needs no scheme, and one that cannot be used is named', async () => {
  const asked = [];
  const server = createServer().on(
    'connect',
    ({ url }, socket) => (asked.push(url), socket.on('error', () => {}).end('HTTP/1.1 502 No\r\n\r\n')),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const agentCommand = 'curl -s $OPENAI_BASE_URL/responses -H "x-api-key: $OPENAI_API_KEY" -d {}';
  const p = project({ features: ['a'], files: checksOf('a'), settings: { agentCommand, provider: 'openai' } });
  Object.assign(p.env, {
    OPENAI_API_KEY: 'key',
    OPENAI_BASE_URL: 'https://models.invalid',
    HTTPS_PROXY: 'socks5://me:secret@127.0.0.1:1',
  });
  expect(await p.pawl('run')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^HTTPS_PROXY names no HTTP proxy\.\n[^@]*$/),
  });

  p.env.HTTPS_PROXY = `127.0.0.1:${server.address().port}`;
  p.start('run');
  expect(await until(() => asked[0])).toBe('models.invalid:443');
});

test('a folder in `copy` is handed over whole, and never lands', async () => {
  const p = project({
    features: ['a'],
    files: { 'checks/a.sh': 'test -f a.txt && local/bin/tool' },
    settings: { copy: ['local/'] },
  });
  put(`${p.dir}/local/bin/tool`, 'true');
  expect((await p.pawl('run', '--attempts', '1', ...agent())).status).toBe(0);
  expect(p.git('ls-files', 'local')).toBe('');
});

test('work that the journal names and git no longer has starts afresh', async () => {
  const p = project({ features: ['a', 'b'] });
  await p.pawl(
    'run',
    '--max-iterations',
    '2',
    '--attempts',
    '1',
    ...agent('is coder && { touch half-$PAWL_FEATURE; exit; }'),
  );
  for (const ref of p.git('for-each-ref', '--format=%(refname)', 'refs/pawl').split('\n'))
    p.git('update-ref', '-d', ref);
  p.git('gc', '--quiet', '--prune=now');

  expect((await p.pawl('log', 'a')).status).toBe(0);
  expect(await p.pawl('run', ...agent())).toMatchObject({
    status: 0,
    text: expect.stringContaining('no longer has the saved work'),
  });
});

test.each([
  ['a folder that cannot be named', (p) => ['-C', `${p.root}/${'x'.repeat(5000)}`, 'run', 'A tool', ...agent()]],
  ['a folder inside a file', (p) => ['-C', `${p.dir}/init.sh/x`, 'run', 'A tool', ...agent()]],
  ['an empty folder for a brief', (p) => ['run', '--brief', p.env.TMPDIR, ...agent()]],
  ['a cache that is a file', (p) => ((p.env.XDG_CACHE_HOME = `${p.dir}/init.sh`), ['run', ...agent()])],
  ['a report that cannot be written', (p) => ['verify', '--junit', `${p.dir}/init.sh/x.xml`]],
  ['a folder for settings', (p) => (mkdirSync(`${p.dir}/pawl.json`), ['status'])],
])('%s ends in status 2, with no stack trace', async (_, make) => {
  const p = project({ features: ['a'], files: checksOf('a') });
  const { status, stderr } = await p.pawl(...make(p));
  expect(status).toBe(2);
  expect(stderr).not.toMatch(/^\s+at |fault in Pawl/m);
});

test.each([
  ['a file', 'set -e; . ./.env', 'copy'],
  ['a variable', 'set -u; echo $MAPS_KEY', 'env'],
  ['a path', 'cat ~/data/version', 'allowRead'],
  ['a port', `node -e "require('net').connect(THE_PORT, '127.0.0.1').end().resume()"`, 'services'],
  ['a host', `curl -sf --noproxy '' --proxy "$HTTP_PROXY" http://localhost:THE_PORT`, 'allowHosts'],
])(
  'when init.sh needs %s that the sandbox lacks, the message gives the setting that works',
  async (_, script, setting) => {
    const port = await serve((_request, response) => response.end());
    const files = { ...checksOf('a'), '.gitignore': '.env\n', 'init.sh': script.replace('THE_PORT', port) };
    const p = project({ features: ['a'], files });
    if (setting === 'copy') p.write({ '.env': 'A=1\n' });
    put(`${p.home}/data/version`, '1');
    p.env.MAPS_KEY = 'x';

    const { status, stderr } = await p.pawl('run', ...agent());

    expect([status, stderr]).toEqual([2, expect.not.stringContaining('Fix init.sh')]);
    const advised = `{${Array.from(stderr.matchAll(/In pawl\.json, add: (.*)/g), ([, line]) => line).join()}}`;
    expect(Object.keys(JSON.parse(advised))).toEqual([setting]);
    p.commit({ 'pawl.json': advised });
    expect((await p.pawl('run', ...agent())).status).toBe(0);
  },
);

test('the command that commits the plan commits nothing else', async () => {
  const p = project({ features: ['a'], files: checksOf('a') });
  p.write({ 'feature_list.json': planOf(['a', 'b']), 'checks/b.sh': 'true', 'staged.txt': '' });
  p.git('add', 'staged.txt');
  const { stderr } = await p.pawl('run', ...agent());
  execFileSync('sh', ['-c', /Type: (.*)/.exec(stderr)[1]], {
    env: { ...p.env, EMAIL: 'a@example.com', GIT_AUTHOR_NAME: 'A', GIT_COMMITTER_NAME: 'A' },
  });
  expect(p.git('status', '--porcelain')).toBe('A  staged.txt');
});
