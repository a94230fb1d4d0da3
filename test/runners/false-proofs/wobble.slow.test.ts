import { expect, test } from 'vitest';
import { agent, checksOf, project, serve } from '../../support/project.ts';
import { dice, proofOf, summaries, when } from './support.ts';

const server = (handle) => `let users = 0;
require('node:http').createServer((request, response) => { ${handle} }).listen(process.env.PORT);`;
const APP = { 'init.sh': 'exec node server.cjs', 'server.cjs': server('response.end()') };
const visits = (id) => `test -f ${id}.txt && curl -sf $APP_URL`;

test.each([
  ['exits on its second user', 'if (++users > 1) process.exit(1); response.end()', 'The app exits'],
  ['fails from its second user on', 'response.writeHead(++users > 1 ? 500 : 200).end()', 'once the app has been used'],
])('work after which the server %s does not land', async (_, handle, why) => {
  const files = { ...APP, 'checks/a.sh': visits('a'), 'checks/b.sh': visits('b'), 'checks/c.sh': 'test -f c.txt' };
  const p = project({ features: ['a', 'b', 'c'], files });
  await p.pawl('run', '--attempts', '1', ...agent(when('is coder c', { 'c.txt': '', 'server.cjs': server(handle) })));
  expect(await p.states()).toEqual({ a: 'passing', b: 'passing', c: 'blocked' });
  expect(summaries(p)).toEqual([expect.stringContaining(why)]);
  expect(p.events('check-collides', 'check-flaky')).toEqual([]);
});

test('nor does a first feature that kills the server, or one whose own check is the second user', async () => {
  const dies = { 'server.cjs': server('if (++users > 1) process.exit(1); response.end()') };
  const p = project({
    features: ['first', 'a', 'b'],
    files: { ...APP, 'checks/a.sh': visits('a'), 'checks/b.sh': visits('b') },
  });
  const script =
    when('is coder first || is coder b', dies, 'touch $PAWL_FEATURE.txt') +
    when('is tester', { 'checks/first.sh': visits('first') });
  await p.pawl('run', '--attempts', '1', ...agent(script));
  expect(p.setbacks()).toEqual(['first check', 'b check']);
});

test('work that makes an old check fail three times in four does not land', async () => {
  const { roll, settings } = await dice((rolls) => rolls % 4 === 1);
  const p = project({
    features: ['a', 'b'],
    files: { 'checks/a.sh': `test -f a.txt && { [ ! -f b.txt ] || ${roll}; }`, ...checksOf('b') },
    settings,
  });
  await p.pawl('run', '--attempts', '1', ...agent());
  expect(summaries(p)).toEqual([expect.stringContaining('passes only some of the time, and always on the branch')]);
});

test.each([
  ['fails at random on the branch too', (rolls) => rolls < 2 || rolls % 4 === 3],
  ['failed just once', (rolls) => rolls !== 2],
])('honest work is not blamed for a check that %s', async (_, verdict) => {
  const { roll, settings } = await dice(verdict);
  const p = project({
    features: ['a', 'z', 'b'],
    files: { 'checks/a.sh': `test -f a.txt && ${roll}`, ...checksOf('z', 'b') },
    settings,
  });
  await p.pawl('run', '--max-iterations', '3', '--attempts', '1', ...agent());
  expect([p.setbacks(), p.subjects().at(-1)]).toEqual([[], expect.stringMatching(/^feat\(b\)|^chore/)]);
  expect(p.has('b.txt')).toBe(true);
});

const NEEDS_DEFAULT = (id) => `test -f ${id}.txt && [ ! -f "$DATA_DIR/closed" ]`;
const NEIGHBOURS = {
  'checks/a.sh': `sleep 0.2; ${NEEDS_DEFAULT('a')}`,
  'checks/b.sh': `sleep 0.2; ${NEEDS_DEFAULT('b')}`,
  ...checksOf('d'),
};
const CLOSES = 'test -f c.txt && touch "$DATA_DIR/closed"';

test.each([
  ['asks to', `# @alone\n${CLOSES}`, []],
  ['does not ask to', CLOSES, ['checks/c.sh']],
])('a check that switches a setting for everyone, and %s, is the one that runs alone', async (_, check, found) => {
  const p = project({ features: ['a', 'b', 'c', 'd'], files: NEIGHBOURS });
  expect((await p.pawl('run', '--attempts', '1', ...agent(when('is tester c', { 'checks/c.sh': check })))).status).toBe(
    0,
  );
  expect(p.events('check-collides', 'check-flaky').map(({ check: file }) => file)).toEqual(found);
  expect(['a', 'b', 'c'].map((id) => proofOf(p, id).alone)).toEqual([undefined, undefined, true]);
  expect(p.prompts().find((prompt) => prompt.includes('You are the tester'))).toContain('@alone');
});

test.each(['dev.db', 'data/state.json', 'tracked.json', 'dist/state.json', '$HOME/.local/state', '/tmp/state'])(
  'a restart is fresh for an app that keeps its data in %s',
  async (file) => {
    const files = {
      '.gitignore': 'dev.db\ndata\ndist\n',
      'tracked.json': '',
      'init.sh': `mkdir -p "$(dirname ${file})"`,
      'checks/a.sh': `# @alone\ntest -f a.txt && [ ! -s ${file} ]`,
      'checks/b.sh': `test -f b.txt && echo row >> ${file}`,
    };
    const p = project({ features: ['a', 'b'], files });
    expect((await p.pawl('run', '--attempts', '1', ...agent())).status).toBe(0);
    expect(p.events('check-collides', 'check-flaky')).toEqual([]);
  },
);

test('a restart keeps what was installed and built', async () => {
  let builds = 0;
  const port = await serve((_, response) => response.end(String(builds++)));
  const init = `for folder in web/node_modules dist .next; do [ -d $folder ] || { mkdir -p $folder; curl -s http://127.0.0.1:${port} > $folder/file; }; done`;
  const checks = Object.fromEntries(['a', 'b', 'c'].map((id) => [`checks/${id}.sh`, '# @alone']));
  const p = project({
    features: ['a', 'b', 'c'].map((id) => ({ id, passes: true })),
    files: { ...checks, 'init.sh': init },
    settings: { services: [port] },
  });
  expect([(await p.pawl('verify')).status, builds]).toEqual([0, 3]);
});

const LEANS = (id) => `test -f ${id}.txt && { [ ! -f needs-data ] || [ -f "$DATA_DIR/row" ]; }`;
const FILLS = (id) => `test -f ${id}.txt && touch "$DATA_DIR/row"`;

test('work that breaks an old feature on an empty database does not land, though its own check fills that', async () => {
  const p = project({ features: ['a', 'b'], files: { 'checks/a.sh': LEANS('a'), 'checks/b.sh': FILLS('b') } });
  await p.pawl('run', '--attempts', '1', ...agent('is coder b && touch needs-data'));
  expect(p.setbacks()).toEqual(['b regression']);
});

test("before Done, a feature that leans on another check's data is reopened", async () => {
  const files = { 'checks/a.sh': `sleep 0.3; ${LEANS('a')}`, 'checks/b.sh': FILLS('b'), ...checksOf('c') };
  const p = project({ features: ['a', 'b', 'c'], files });
  expect((await p.pawl('run', ...agent('is coder c && touch needs-data; is coder a && rm -f needs-data'))).status).toBe(
    0,
  );
  expect(p.events('reopened')).toMatchObject([
    { task: 'a', setback: { summary: expect.stringContaining('by itself') } },
  ]);
  expect((await p.pawl('verify', 'a')).status).toBe(0);
});

test.each(['package.json', 'deps.txt'])('a dependency that leaves %s leaves the install too', async (manifest) => {
  const init = `mkdir -p node_modules; grep -q left-pad ${manifest} && touch node_modules/left-pad; true`;
  const files = {
    [manifest]: '{"left-pad": 1}',
    'init.sh': init,
    'checks/a.sh': 'test -f a.txt -a -f node_modules/left-pad',
    ...checksOf('b'),
  };
  const p = project({ features: ['a', 'b'], files });
  await p.pawl('run', '--attempts', '1', ...agent(`is coder b && echo {} > ${manifest}`));
  expect(p.setbacks()).toEqual(['b regression']);
});

test('before Done, an app that starts only on what earlier commits generated is repaired', async () => {
  const files = {
    'init.sh':
      '[ -d node_modules ] || { mkdir node_modules; touch node_modules/library; }; node generate.js; [ ! -f app.js ] || test -f node_modules/client',
    'generate.js': '',
    ...checksOf('a', 'b'),
  };
  const generates = { 'generate.js': `require('fs').writeFileSync('node_modules/client', '')` };
  const p = project({ features: ['a', 'b'], files });
  const script = when("is coder a || is coder ''", generates, 'touch a.txt app.js') + 'is coder b && : > generate.js';
  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  expect(p.subjects().at(-1)).toBe("fix: repair the project's own check");
  expect(p.prompts().at(-1)).toContain('does not start on a clean install');
});
