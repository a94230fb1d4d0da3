import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { which } from '../../src/system/files.ts';
import { agent, checksOf, project, put, ROOT, serve, until } from '../support/project.ts';

/** Leaves `git commit -a` waiting for its editor. The result saves the message, and resolves to git's status. */
async function openCommit(p) {
  p.write({ 'own.txt': 'edited\n' });
  put(join(p.root, 'editor'), `#!/bin/sh\nuntil [ -f ${p.root}/saved ]; do sleep 0.05; done; echo Mine > "$1"`);
  const args = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--all', '--quiet'];
  const git = spawn('git', args, {
    cwd: p.dir,
    env: { ...p.env, GIT_EDITOR: join(p.root, 'editor') },
    stdio: 'ignore',
  });
  const exited = once(git, 'exit');
  const save = async () => (put(join(p.root, 'saved'), ''), (await exited)[0]);
  onTestFinished(save);
  await until(() => p.has('.git/index.lock'));
  return save;
}

const isWaiting = (p, times) => p.events('notice').filter(({ text }) => text.includes('index.lock')).length >= times;

test('a landing waits for an open commit, through Ctrl-C and a kill, and then builds on it', async () => {
  const p = project({ features: ['a'], files: { ...checksOf('a'), 'own.txt': '' } });
  const save = await openCommit(p);
  for (const [index, signal] of ['SIGINT', 'SIGKILL'].entries()) {
    const { child, done } = p.start('run', ...agent());
    await until(() => isWaiting(p, index + 1));
    child.kill(signal);
    await done;
  }

  const { done } = p.start('run', ...agent());
  await until(() => isWaiting(p, 3));
  expect(await save()).toBe(0);

  expect((await done).status).toBe(0);
  expect([p.subjects(), p.sessions()]).toEqual([['By hand', 'Mine', 'feat(a): Feature a'], ['coder a 1']]);
});

test("after a kill in the middle of a landing, a lock that the person's git holds stays", async () => {
  const p = project({ features: ['a'], files: { ...checksOf('a'), 'own.txt': '' } });
  await p.pawl('run', ...agent());
  const journal = p.read('.git/pawl/journal.jsonl');
  p.git('reset', '--quiet', '--hard', 'HEAD~');
  p.write({
    '.git/pawl/journal.jsonl': journal.slice(0, journal.indexOf('\n', journal.indexOf('"type":"advancing"')) + 1),
  });
  const save = await openCommit(p);

  const { done } = p.start('run', ...agent());
  await until(() => isWaiting(p, 1));

  expect(await save()).toBe(0);
  expect((await done).status).toBe(0);
});

const NEW_GIT = join(ROOT, '.cache/git/bin');
const HAS_NEW_GIT = Boolean(process.env.CI || existsSync(NEW_GIT) || which('micromamba', process.env));

test.runIf(HAS_NEW_GIT)(
  'in a reftable repository, a switch of branches stops the run',
  async () => {
    if (!existsSync(NEW_GIT))
      execFileSync('micromamba', ['create', '-y', '-p', join(NEW_GIT, '..'), '-c', 'conda-forge', 'git']);
    const p = project();
    Object.assign(p.env, { PATH: `${NEW_GIT}:${p.env.PATH}`, GIT_DEFAULT_REF_FORMAT: 'reftable' });
    const port = await serve((_, response) => (p.git('switch', '--quiet', '--create', 'other'), response.end()));
    p.fill({ features: ['a', 'b'], files: checksOf('a', 'b'), settings: { services: [port] } });
    expect(p.has('.git/reftable')).toBe(true);

    const { status, stderr } = await p.pawl('run', ...agent(`is coder b && curl -s http://127.0.0.1:${port}`));

    expect([status, stderr]).toEqual([2, expect.stringContaining('changed from main to other')]);
    expect(p.subjects()).toEqual(['By hand', 'feat(a): Feature a']);
  },
  600_000,
);

test('a detached HEAD is warned of, and a branch is not', async () => {
  const p = project({ features: ['a', 'b'], files: checksOf('a', 'b') });
  expect((await p.pawl('run', '--max-iterations', '1', ...agent())).text).not.toContain('detached');
  p.git('checkout', '--quiet', '--detach');
  expect(await p.pawl('run', ...agent())).toMatchObject({ status: 0, text: expect.stringContaining('detached HEAD') });
});
