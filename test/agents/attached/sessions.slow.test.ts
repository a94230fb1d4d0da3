import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { AttachedSession, next } from '../../../dist/index.js';
import { agent, checksOf, CLI, HONEST, project, until } from '../../support/project.ts';
import { ask, attach, take, untilOffered } from './support.ts';

const oneFeature = () => project({ features: ['a'], files: checksOf('a') });

test('an attached agent plays every role, with no key, behind the same gate', async () => {
  const p = project({ features: ['a'] });
  const run = attach(p, '--reviews', '1');

  const coder = await take(p);
  expect(coder).toMatchObject({ role: 'coder', feature: 'a' });
  expect(coder.prompt).toMatch(
    new RegExp(`${coder.workspace}[^]*a\\.txt exists[^]*- run_checks \\{ids\\?: string\\[\\]`),
  );
  expect((await p.pawl('prompt', coder.session)).stdout).toBe(`${coder.prompt}\n`);
  coder.write('a.txt', 'built');
  coder.write('feature_list.json', p.read('feature_list.json').replace('Feature a', 'Something easier'));
  expect((await coder.done()).status).toBe(0);

  const tester = await take(p);
  await tester.sh('mkdir -p checks; echo "test -f a.txt" > checks/a.sh');
  expect((await tester.tool('run_checks', { ids: ['a'] })).stdout).toContain('1 of 1 check passed');
  await tester.done();

  const reviewer = await take(p);
  expect(reviewer).toMatchObject({ role: 'reviewer', feature: null });
  await reviewer.done();

  expect(await ask(p)).toEqual({ state: 'done', message: 'Done: 1 of 1 feature passes.' });
  expect(await run.done).toMatchObject({ status: 0, stdout: expect.stringContaining('neither sees nor caps') });
  expect([p.subjects().at(-1), p.leftOut()]).toEqual(['feat(a): Feature a', ['feature_list.json']]);
  expect(p.transcripts()[1].map(({ kind, tool }) => tool ?? kind)).toEqual([
    'prompt',
    'exec',
    'result',
    'run_checks',
    'result',
  ]);
  expect([p.strays(), readdirSync(join(p.home, '.cache/pawl/sessions'))]).toEqual([[], []]);
});

test('it may have some roles only, and works through the library', async () => {
  const settings = { agentCommand: HONEST, reviews: 0, roles: { tester: { agent: 'attached' } } };
  const p = project({ features: ['a'], settings });
  const run = p.start('run');
  await untilOffered(p);
  const { role, session } = await next({ projectDir: p.dir, environment: p.env });
  const attached = new AttachedSession(session, p.env);
  expect(role).toBe('tester');
  expect(await attached.exec(['bash', '-c', HONEST])).toMatchObject({ status: 0 });
  await attached.done();
  expect([(await run.done).status, await p.states()]).toEqual([0, { a: 'passing' }]);
});

test('a run in the background, on another branch, is found from the checkout', async () => {
  const p = oneFeature();
  expect(await attach(p, '--branch', 'work', '--detach').done).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('in the background'),
  });
  const coder = await take(p, { started: true });
  coder.write('a.txt', 'built');
  await coder.done();
  expect(await ask(p)).toEqual({ state: 'done', message: expect.stringContaining('pawl pr --branch work') });
  expect([p.git('show', 'work:a.txt'), p.has('a.txt')]).toEqual(['built', false]);
});

test('its word is not taken, and a report reaches the person', async () => {
  const p = oneFeature();
  const run = attach(p);
  await (await take(p)).done();
  const again = await take(p);
  expect([p.setbacks(), again.prompt]).toEqual([['a check'], expect.stringContaining('attempt 2 of 3')]);
  expect(await again.done('finished', 'All good')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('goes on'),
  });
  await again.done('question', 'Which $(colour)?');
  expect(await ask(p)).toEqual({
    state: 'needs-you',
    message: expect.stringMatching(/Which \$\(colour\)\?\n.*pawl answer a/),
  });
  expect((await run.done).status).toBe(1);
});

test('of several agents that ask at once, no two get one session', async () => {
  const p = project({ features: ['a', 'b'], files: checksOf('a', 'b') });
  attach(p, '-j', '2');
  await untilOffered(p);
  const stop = new AbortController();
  const { signal } = stop;
  const asking = Array.from({ length: 5 }, () => next({ projectDir: p.dir, environment: p.env, wait: 60_000, signal }));
  await until(() => p.events('agent-started').length === 2);
  await sleep(500);
  stop.abort();
  const taken = (await Promise.allSettled(asking)).flatMap(({ value }) => value?.feature ?? []);
  expect(taken.sort()).toEqual(['a', 'b']);
  expect(await ask(p, '--wait', '1s')).toEqual({
    state: 'wait',
    message: expect.stringMatching(/ask again.*taken as coder-/),
  });
});

test('waiting to be taken is no time-out, and the status says what it waits for', async () => {
  const p = oneFeature();
  const run = attach(p, '--session-timeout', '1s', '--idle-timeout', '1s');
  await until(() => p.events('offered').length > 0);
  await sleep(2500);
  expect((await p.pawl('status')).stdout).toMatch(/A session waits for an attached agent[^]*pawl next/);
  expect((await p.status()).steps).toMatchObject([{ attached: { taken: false } }]);
  expect(p.events('offered', 'paused', 'turned-back')).toHaveLength(1);

  await p.pawl('stop');
  expect([(await run.done).status, p.sessions(), (await ask(p, '--wait', '0s')).state]).toEqual([1, [], 'stopped']);
});

test('an abandoned session comes back with its work and no charge, and its agent can do no more', async () => {
  const p = oneFeature();
  const run = attach(p, '--attempts', '1', '--idle-timeout', '4s');
  const first = await take(p);
  first.write('a.txt', 'half');

  const second = await take(p);
  void second.sh('sleep 60');
  first.write('late.txt', '');
  expect(readFileSync(join(second.workspace, 'a.txt'), 'utf8')).toBe('half');
  for (const late of await Promise.all([first.sh('true'), first.done()]))
    expect(late).toMatchObject({ status: 2, stderr: expect.stringContaining('it has ended') });
  await second.done();

  expect(await run.done).toMatchObject({ status: 0, stdout: expect.stringContaining('comes back') });
  expect([p.setbacks(), p.read('a.txt'), p.has('late.txt')]).toEqual([[], 'half', false]);
});

test('one that only edits files, or runs one long command, is not abandoned', async () => {
  const p = oneFeature();
  const run = attach(p, '--idle-timeout', '4s');
  const coder = await take(p);
  for (let edits = 0; edits < 20; edits++) await sleep(250, coder.write('a.txt', `${edits}`));
  await coder.sh('sleep 5');
  await coder.done();
  expect([(await run.done).status, p.sessions()]).toEqual([0, ['coder a 1']]);
});

test("a tester's files come back too, and count as the next one's own", async () => {
  const p = project({ features: ['a'], settings: { roles: { tester: { agent: 'attached' } } } });
  const run = p.start('run', ...agent());
  const first = await take(p);
  await first.sh('mkdir -p checks; echo "test -f a.txt" > checks/a.sh; echo bent > a.txt');
  await first.done('--give-back');

  const second = await take(p);
  expect(second.prompt).toMatch(/cut short.*\n\nchecks\/a\.sh/);
  await second.done();
  expect([(await run.done).status, p.setbacks()]).toEqual([0, []]);
  expect([p.read('checks/a.sh'), p.read('a.txt')]).toEqual(['test -f a.txt\n', 'built\n']);
});

test('a killed run is said to be so, and the same command goes on with the work', async () => {
  const p = oneFeature();
  const killed = attach(p);
  const first = await take(p);
  first.write('a.txt', 'half');
  await until(() => p.events('agent-started').length > 0);
  killed.child.kill('SIGKILL');
  await killed.done;
  expect(await ask(p, '--wait', '0s')).toEqual({ state: 'stopped', message: expect.stringContaining('killed') });

  const run = attach(p);
  const second = await take(p);
  expect(second.workspace).not.toBe(first.workspace);
  expect((await first.done()).status).toBe(2);
  await second.done();
  expect([(await run.done).status, p.read('a.txt')]).toEqual([0, 'half']);
});

test('only the person can take a session, and nothing in a sandbox can', async () => {
  const p = project({ features: ['a', 'b'], files: checksOf('a', 'b') });
  attach(p, '-j', '2');
  const coder = await take(p);
  await until(() => p.events('offered').length === 2);
  const other = p.events('offered').find(({ session }) => session !== coder.session).session;
  const file = join(p.home, '.cache/pawl/sessions', other, 'offer.json');
  const { socket } = JSON.parse(readFileSync(file, 'utf8'));

  expect([statSync(file).mode & 0o77, statSync(join(socket, '..')).mode & 0o77]).toEqual([0, 0]);
  expect((await coder.sh(`test -e ${file} || test -e ${socket} || test -e $TMPDIR/attached`)).status).toBe(1);
  expect((await coder.sh(`HOME=${p.home} node ${CLI} -C ${p.dir} next --wait 0s`)).status).toBe(2);
  expect((await p.pawl('exec', other, '--', 'true')).stderr).toContain('Nobody has taken it');
  const stranger = next({ projectDir: p.dir, environment: { ...p.env, HOME: p.env.TMPDIR }, wait: 0 });
  await expect(stranger).rejects.toThrow('only the user who started the run');
  expect([p.events('agent-started').length, existsSync(socket)]).toEqual([1, true]);
});

test.each([
  [['next', '--wait', '0s'], 'No run has been started'],
  [['next', '--wait', 'soon'], 'Expected a duration'],
  [['exec', '../x', '--', 'true'], 'There is no session ../x'],
  [['run', '--agent', 'attached', '--budget', '5'], 'does not see what an attached agent costs'],
  [['run', '--agent', 'attached', '--queue', 'redis://127.0.0.1:1', '--remote', '.'], 'Leave out --queue'],
  [['run', '--detach'], 'pawl skill'],
])('pawl %s is refused with its cause', async (args, cause) => {
  expect(await oneFeature().pawl(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
});
