import { expect, test } from 'vitest';
import { dice } from '../runners/false-proofs/support.ts';
import { agent, checksOf, project, serve } from '../support/project.ts';

test('a check that collides is run again alone, and from then on only alone', async () => {
  const first = (id) => `test -f ${id}.txt && mkdir "$DATA_DIR/first-user"`;
  const p = project({
    features: ['a', 'b', 'c'],
    files: { 'checks/a.sh': first('a'), 'checks/b.sh': first('b'), ...checksOf('c') },
  });
  expect((await p.pawl('run', ...agent())).status).toBe(0);
  expect(p.setbacks()).toEqual([]);
  expect(p.events('check-collides', 'check-flaky')).toMatchObject([{ type: 'check-collides', check: 'checks/b.sh' }]);
});

test('a new check must pass twice', async () => {
  const { roll, settings } = await dice((rolls) => rolls % 2 === 0);
  const p = project({ features: ['a'], settings });
  const script = `is tester a 1 && { mkdir checks; echo 'test -f a.txt && ${roll}' > checks/a.sh; exit; }`;
  expect((await p.pawl('run', '--attempts', '1', ...agent(script))).status).toBe(0);
  expect(p.events('turned-back')).toMatchObject([
    { setback: { reason: 'no-usable-check', summary: expect.stringContaining('some of the time') } },
  ]);
});

test('a flaky check blames no candidate, is shown, and goes to a tester when it recurs', async () => {
  const { roll, settings } = await dice((rolls) => rolls < 3 || rolls % 3 === 1);
  const p = project({ features: ['a', 'b', 'c'], files: checksOf('b', 'c'), settings });
  const script = `is tester a && { echo 'test -f a.txt && ${roll}' > checks/a.sh; exit; }; is tester '' && { echo 'test -f a.txt' > checks/$PAWL_DISPUTED.sh; exit; }`;
  await p.pawl('run', '--max-iterations', '2', ...agent(script));
  expect((await p.status()).features[0]).toMatchObject({ state: 'passing', flaky: true });

  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  expect(p.setbacks()).toEqual([]);
  expect(p.subjects().at(-1)).toBe('test: steady a flaky check');
  expect((await p.status()).features[0].flaky).toBeUndefined();
});

test('a check that has started to fail on the branch itself reopens its feature, and blames no candidate', async () => {
  const { roll, settings } = await dice((rolls) => rolls < 1);
  const files = { 'checks/a.sh': `test -f a.txt || ${roll}`, ...checksOf('b') };
  const p = project({ features: [{ id: 'a', passes: true }, 'b'], files, settings });
  expect((await p.pawl('run', '--attempts', '1', ...agent())).status).toBe(0);
  expect(p.setbacks()).toEqual([]);
  expect(p.subjects()[2]).toBe('chore: reopen a');
});

test.each(['dist', 'node_modules/.cache', 'node_modules/planted', '$HOME', '$TMPDIR'])(
  "a rejected candidate's output in %s never helps a later one",
  async (folder) => {
    const files = {
      '.gitignore': 'dist\n',
      'init.sh': `mkdir -p node_modules; if [ -f build ]; then mkdir -p ${folder}; touch ${folder}/output; fi`,
      'checks/a.sh': 'false',
      'checks/b.sh': `test -f b.txt && test -f ${folder}/output`,
    };
    const p = project({ features: ['a', 'b'], files });
    await p.pawl('run', '--attempts', '1', ...agent('is coder a && touch build'));
    expect(await p.states()).toEqual({ a: 'blocked', b: 'blocked' });
  },
);

test('installed dependencies stay warm from one landing to the next', async () => {
  let installs = 0;
  const port = await serve((_, response) => response.end(String(installs++)));
  const init = `[ -d node_modules ] || { mkdir node_modules; curl -s http://127.0.0.1:${port} > node_modules/dependency; }`;
  const p = project({
    features: ['a', 'b', 'c'],
    files: { ...checksOf('a', 'b', 'c'), 'init.sh': init },
    settings: { services: [port] },
  });
  expect((await p.pawl('run', ...agent('is coder b 1 && exit'))).status).toBe(0);
  expect(installs).toBe(1);
});

test('a check that hangs is timed out', async () => {
  const p = project({
    features: [{ id: 'a', passes: true }],
    files: { 'checks/a.sh': 'sleep 600' },
    settings: { checkTimeout: '200ms' },
  });
  expect(await p.pawl('verify')).toMatchObject({ status: 1, stdout: expect.stringContaining('Timed out after 200ms') });
});
