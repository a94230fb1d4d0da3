import { expect, test } from 'vitest';
import { agent, checksOf, project, serve, until } from '../support/project.ts';

/**
 * A project whose gate holds its first candidate, `lead`, until all the others are waiting. They then make one batch.
 * The others' sessions start together, and end only once the gate is busy.
 */
async function batchOf(ids, script = '', files = {}) {
  let p;
  const submitted = () => new Set(p.events('submitted').map(({ task }) => task));
  const port = await serve((request, response) => {
    const open = () =>
      request.url === '/gate'
        ? submitted().size > ids.length
        : p.events('step-started').some(({ kind }) => kind === 'gate');
    void until(open).then(() => response.end());
  });
  const lead = { 'checks/lead.sh': `test -f lead.txt && curl -s http://127.0.0.1:${port}/gate` };
  p = project({
    features: ['lead', ...ids],
    files: { ...checksOf(...ids), ...lead, ...files },
    settings: { services: [port] },
  });
  const result = await p.pawl(
    'run',
    '-j',
    '4',
    '--attempts',
    '2',
    ...agent(`is coder lead || curl -s http://127.0.0.1:${port}\n${script}`),
  );
  return { p, ...result };
}

test('waiting candidates land together as one merge commit, each in a commit of its own', async () => {
  const { p, status } = await batchOf(['a', 'b', 'c']);
  expect(status).toBe(0);
  expect(p.git('log', '--first-parent', '--format=%s').split('\n')).toEqual([
    expect.stringMatching(/^Land ., ., .$/),
    'feat(lead): Feature lead',
    'By hand',
  ]);
  expect(p.subjects().filter((subject) => subject.startsWith('feat'))).toHaveLength(4);
  for (const id of ['a', 'b', 'c']) expect(p.read('claude-progress.txt')).toContain(`Built ${id}.`);
});

test('a red batch is split, and only the culprit is charged', async () => {
  const { p, status } = await batchOf(['a', 'b', 'c'], 'is coder b 1 && touch poison', {
    'checks/_project.sh': '! test -f poison',
  });
  expect(status).toBe(0);
  expect(p.events('split')).not.toEqual([]);
  expect(p.setbacks()).toEqual(['b project-check']);
});

test('two candidates that are green apart and red together never both land', async () => {
  const files = { 'checks/a.sh': 'test -f a.txt && ! test -f b.txt' };
  const { p, status } = await batchOf(['a', 'b'], '', files);
  expect(status).toBe(1);
  expect([p.has('a.txt'), p.has('b.txt')].filter(Boolean)).toHaveLength(1);
});

test("a real conflict goes back to that feature's coder, free, and markers never land", async () => {
  const script = `is coder lead || if ! grep -q '<<<<' shared; then echo $PAWL_FEATURE > shared
elif [ -f looked ]; then echo both > shared; else touch looked; fi`;
  const { p, status } = await batchOf(['a', 'b'], script, { shared: 'original\n' });
  expect(status).toBe(0);
  expect(p.read('shared')).toBe('both\n');
  expect(p.setbacks()).toEqual([expect.stringContaining('conflict'), expect.stringContaining('conflict')]);
  expect(p.sessions().every((session) => session.endsWith(' 1'))).toBe(true);
});

test('npm manifests and lockfiles merge without a session', async () => {
  const json = (value) => JSON.stringify(value, null, 2);
  const files = { 'package.json': json({ name: 'app' }), 'package-lock.json': json({ packages: { '': {} } }) };
  const script = `is coder lead || node -e '
const fs = require("fs"), id = process.env.PAWL_FEATURE, dependencies = { [id]: "1" };
fs.writeFileSync("package.json", JSON.stringify({ name: "app", dependencies }, null, 2));
fs.writeFileSync("package-lock.json", JSON.stringify({ packages: { "": { dependencies }, ["node_modules/" + id]: { version: "1" } } }, null, 2))'`;
  const { p, status } = await batchOf(['a', 'b'], script, files);
  expect([status, p.setbacks()]).toEqual([0, []]);
  expect(JSON.parse(p.read('package.json')).dependencies).toEqual({ a: '1', b: '1' });
  expect(Object.keys(JSON.parse(p.read('package-lock.json')).packages)).toEqual([
    '',
    'node_modules/a',
    'node_modules/b',
  ]);
});

test('batches that are tested on top of one another land only trees that passed', async () => {
  const ids = Array.from({ length: 10 }, (_, index) => `f${index}`);
  const p = project({
    features: ids,
    files: { ...checksOf(...ids), 'checks/_project.sh': 'sleep 0.5; ! test -f poison' },
  });
  const script = 'sleep 0.${PAWL_FEATURE#f}; is coder f2 1 && touch poison; is coder f2 2 && rm poison';
  expect((await p.pawl('run', '-j', '12', ...agent(script))).status).toBe(0);
  expect(p.setbacks()).toEqual(['f2 project-check']);
  expect(p.git('log', '--format=%h', '--', 'poison')).toBe('');
});

test.each([
  ['side by side, each on its own loopback', []],
  ['in turn, where they share one', ['--no-sandbox']],
])('apps with a fixed port run %s', async (_, flags) => {
  const port = 10_000 + (process.pid % 9000);
  const init = `exec node -e "require('http').createServer((_, r) => r.end(process.cwd())).listen(${port})"`;
  const own = `test "$(curl -s $APP_URL)" = "$PWD"`;
  const p = project({
    features: ['a', 'b'],
    files: { 'init.sh': init, 'checks/a.sh': `${own} && test -f a.txt`, 'checks/b.sh': `${own} && test -f b.txt` },
  });
  expect((await p.pawl('run', '-j', '2', ...flags, ...agent(`sleep 0.5; ${own} || exit 1`))).status).toBe(0);
  expect(p.setbacks()).toEqual([]);
});
