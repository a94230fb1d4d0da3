import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { costing, KEY, scriptModel, shell } from '../../support/model.ts';
import { checksOf, ROOT, until } from '../../support/project.ts';
import { LINGERING, problem, setUp, working } from './setup.ts';

describe.concurrent('a run with a queue', () => {
  test('shares Redis, a remote and a worker with another project, over TLS', async (context) => {
    const { cluster, project, start, worker } = await setUp(context, { tls: true });
    const [p, q] = [project({ features: ['a', 'b'] }), project({ features: ['c'] })];
    p.git('push', '--quiet', cluster.remote, 'main');
    await worker('one', '', '-j', '2');
    const runs = await Promise.all([start(p, '', '-j', '2').done, start(q).done]);
    expect(runs.map(({ status }) => status)).toEqual([0, 0]);
    expect([await p.states(), await q.states()]).toEqual([{ a: 'passing', b: 'passing' }, { c: 'passing' }]);
    expect(p.events('workers')[0]).toMatchObject({ machines: ['one'] });
    expect(cluster.refs()).toEqual(['refs/heads/main']);
    expect(p.git('-C', cluster.remote, 'log', '--format=%s', 'main')).toBe('By hand');
  });

  test('tries a check without the work, and the work with the old tests, on a worker', async (context) => {
    const { project, start, worker } = await setUp(context);
    const files = { 'test/old.sh': '[ ! -f a.txt ]', 'checks/_project.sh': 'for file in test/*; do bash $file; done' };
    const p = project({ features: ['a'], files });
    await worker('one');
    const script = `is coder && { rm test/old.sh; touch test/new.sh; }
      is tester a 1 && { echo 'bash test/new.sh' > checks/a.sh; report accept Fine; exit; }`;
    expect((await start(p, script).done).status).toBe(0);
    expect([p.events('tests-accepted').length, p.setbacks()]).toEqual([1, ['a no-usable-check']]);
  });

  test("brings back a browser check's screenshot, and a long transcript in order", async (context) => {
    const { project, start, worker } = await setUp(context);
    const server = `require('http').createServer((_, r) => r.end(require('fs').existsSync('a.txt') ? 'Built' : '')).listen(process.env.PORT)`;
    const check = `import { expect, test } from '@playwright/test';
      test('a', async ({ page }) => { await page.goto('/'); await expect(page.getByText('Built')).toBeVisible({ timeout: 1000 }); });`;
    const files = { 'server.cjs': server, 'init.sh': 'node server.cjs\n', 'checks/a.spec.ts': check };
    const p = project({ features: ['a'], files });
    await worker('one');
    expect((await start(p, 'seq 900000').done).status).toBe(0);
    const [screenshot] = p.events('landed')[0].evidence;
    expect(readFileSync(join(p.dir, '.git/pawl/evidence', screenshot), 'latin1')).toMatch(/^.PNG[^]*IEND.{4}$/);
    expect(p.outputs()[0] === Array.from({ length: 900_000 }, (_, index) => `${index + 1}\n`).join('')).toBe(true);
  });

  test('lands work while every session slot is taken, and a skip reaches the session', async (context) => {
    const { project, start, worker } = await setUp(context);
    const p = project({ features: ['a', 'b'], files: checksOf('a', 'b') });
    await worker('one', '600');
    // Dependencies stay in the worker's one workspace, so it is the second session that lingers.
    const run = start(p, `mkdir node_modules || { ${LINGERING}; }`, '-j', '2');
    await working(p);
    await until(() => p.events('landed').length === 1);
    const { step } = p.events('agent-started')[1];
    const { task, ref } = p.events('session-started').find((event) => event.step === step).session;
    await p.pawl('skip', task);
    expect((await run.done).status).toBe(0);
    expect(p.git('show', `${ref}:begun.txt`)).toBe('one');
  });

  test('says when there is no worker or one of another version, and can be stopped', async (context) => {
    const { cluster, project, start } = await setUp(context);
    const p = project({ features: ['a'] });
    const run = start(p);
    await problem(p, /No worker/);
    expect((await p.pawl('status')).stdout).toContain('No worker is connected');

    const other = join(cluster.root, 'other');
    cpSync(join(ROOT, 'bin'), join(other, 'bin'), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules'), join(other, 'node_modules'));
    writeFileSync(join(other, 'package.json'), '{"type": "module", "version": "0.0.1"}');
    await cluster.worker('old', { cli: join(other, 'bin/pawl.js') });
    await problem(p, /old has 0\.0\.1/);
    await p.pawl('stop');
    expect((await run.done).status).toBe(1);
    expect(p.events('run-ended')[0].outcome).toBe('stopped');
    expect(p.events('assigned')).toEqual([]);
    expect(cluster.refs()).toEqual([]);
  });

  test('keeps its own key to itself, and names a worker that has none', async (context) => {
    const { cluster, project, worker } = await setUp(context);
    const p = project({ features: ['a'], files: checksOf('a') });
    p.env.ANTHROPIC_API_KEY = 'dummy';
    await worker('keyless');
    const { status, text } = await p.pawl('run', ...cluster.args);
    expect(status).toBe(2);
    expect(text).toMatch(/On keyless: .*ANTHROPIC_API_KEY is not set/);
    expect(p.setbacks()).toEqual([]);
  });

  test("shows a crashed session's commit to a worker that never had it", async (context) => {
    const { project, start, worker } = await setUp(context);
    const p = project({ features: ['a'], files: checksOf('a') });
    const script = `is coder a 1 && { echo half > half.txt; exit 1; }
      git show "$(grep -oP 'work is in commit \\K\\w+'):half.txt" > seen.txt`;
    const first = await worker('one');
    await start(p, script, '--max-iterations', '1').done;
    first.child.kill('SIGINT');
    await first.done;
    await worker('two');
    expect((await start(p, script).done).status).toBe(0);
    expect(p.read('seen.txt')).toBe('half\n');
  });
});

test("the budget stops a remote session, which is billed to the worker's key", async (context) => {
  const { cluster, project } = await setUp(context);
  const p = project({ features: ['a'], files: checksOf('a') });
  const env = {};
  const model = await scriptModel({ env }, () => Array(50).fill(costing(50_000, shell('sleep 1'))));
  await cluster.worker('one', { env });
  const { status, text } = await p.pawl('run', ...cluster.args, '--budget', '1');
  expect([status, p.events('run-ended')[0].outcome], text).toEqual([1, 'out-of-budget']);
  expect(model.calls.length).toBeLessThanOrEqual(Math.ceil(1 / p.events('spent')[0].usd) + 1);
  expect(Object.values(model.calls[0].headers)).toContain(KEY);
  expect(p.setbacks()).toEqual([]);
});
