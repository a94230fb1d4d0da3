import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { which } from '../../src/system/files.ts';
import { agent, checksOf, planOf, project } from '../support/project.ts';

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
  expect(status).toBe(0);
  expect(text).not.toContain('\u001b');
  expect((await p.status()).features).toEqual(
    ids.map((id) => expect.objectContaining({ id, state: 'passing', proof: expect.anything() })),
  );
  expect(readdirSync(join(p.dir, 'checks'))).toHaveLength(ids.length);
  expect([p.has('pwned'), p.has('checks/_project.sh')]).toEqual([false, false]);
});
