import { expect, test } from 'vitest';
import { SECOND_LOOK, when } from '../runners/false-proofs/support.ts';
import { agent, checksOf, project, serve, until } from '../support/project.ts';

/** The gate on `a` lasts until the coder of `b` is at work, or else until the test lets it go. */
async function held(features, files = {}) {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  const port = await serve(async ({ url }, response) => {
    if (url === '/open') open();
    await opened;
    response.end();
  });
  const check = `[ ! -f a.txt ] || curl -s 127.0.0.1:${port}/wait; test ! -f bug`;
  const p = project({ features, files: { 'checks/_project.sh': check, ...files }, settings: { services: [port] } });
  return { p, open, opens: `is coder b && curl -s 127.0.0.1:${port}/open\n` };
}

const landings = (p) => p.events('landed').map(({ task }) => task);

test.each([
  ['1', "a tester's", {}],
  ['1', "the person's", checksOf('a', 'b')],
  ['2', "a tester's", {}],
])('with -j %s, a dependent starts on top of work whose own check, %s, has passed', async (jobs, _, files) => {
  const { p, opens } = await held(['a', 'b:a'], files);
  const { status, text } = await p.pawl(
    'run',
    '-j',
    jobs,
    ...agent(`is coder b && { test -f a.txt || exit 1; }; ${opens}`),
  );
  expect([status, landings(p), p.setbacks()]).toEqual([0, ['a', 'b'], []]);
  expect(text).toContain('b, on top of a');
});

test('nothing starts on work that fails its own check', async () => {
  const p = project({ features: ['a', 'b'], files: checksOf('a', 'b') });
  await p.pawl('run', '--attempts', '1', ...agent(when('is coder a', { 'stray.txt': '' })));
  expect([p.events('session-started').map(({ session }) => session.standsOn), p.has('stray.txt')]).toEqual([
    [undefined, undefined],
    false,
  ]);
});

test('if what it stands on is turned back, it is kept, and lands after that with no new session', async () => {
  const { p, opens } = await held(['a', 'b'], checksOf('a', 'b'));
  expect((await p.pawl('run', ...agent(`is coder a 1 && touch bug; is coder a 2 && rm bug; ${opens}`))).status).toBe(0);
  expect([p.sessions(), landings(p), p.has('bug')]).toEqual([
    ['coder a 1', 'coder b 1', 'coder a 2'],
    ['a', 'b'],
    false,
  ]);
});

test('if that lands as it was coded, even after a second look, the later work is charged as usual', async () => {
  const { p, opens } = await held(['a', 'b'], checksOf('b'));
  const script = when('is coder a 1', { draft: '' }) + when(SECOND_LOOK, {}, 'echo test -s a.txt >> checks/a.sh');
  await p.pawl('run', ...agent(`${script}${opens}is coder b 1 && { touch other; exit; }`));
  expect(p.sessions().filter((session) => session.startsWith('coder b'))).toEqual(['coder b 1', 'coder b 2']);
});

test('if that never lands, the later work goes on without it, and is not charged for having leant on it', async () => {
  const { p, opens } = await held(['a', 'b'], { ...checksOf('a'), 'checks/b.sh': 'test -f b.txt && test -f shared' });
  await p.pawl('run', '--attempts', '1', ...agent(`is coder a && touch bug; is coder && touch shared; ${opens}`));
  expect([p.sessions(), await p.states()]).toEqual([
    ['coder a 1', 'coder b 1', 'coder b 1'],
    { a: 'blocked', b: 'passing' },
  ]);
  expect(['a.txt', 'bug'].filter((path) => p.has(path))).toEqual([]);
});

test('a kill loses neither, and keeps their order', async () => {
  const { p, open } = await held(['a', 'b'], checksOf('a', 'b'));
  const first = p.start('run', ...agent());
  await until(() => p.events('submitted').length === 2);
  first.child.kill('SIGKILL');
  await first.done;
  open();
  expect((await p.pawl('run', ...agent())).status).toBe(0);
  expect([p.sessions(), landings(p)]).toEqual([
    ['coder a 1', 'coder b 1'],
    ['a', 'b'],
  ]);
});
