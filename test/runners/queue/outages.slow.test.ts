import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { checksOf, until } from '../../support/project.ts';
import { LINGERING, problem, setUp, working } from './setup.ts';

const ONE = { features: ['a'], files: checksOf('a') };
const machines = (p) => p.events('assigned').map(({ machine }) => machine);

describe.concurrent('when a machine fails', () => {
  test('a job outlives two killed workers, and no attempt is charged', async (context) => {
    const { cluster, project, start, worker } = await setUp(context);
    const p = project(ONE);
    let current = await worker('one', '600');
    const run = start(p, LINGERING, '--attempts', '1');
    await working(p);
    for (const [name, stay] of [
      ['two', '600'],
      ['three', ''],
    ]) {
      current.child.kill('SIGKILL');
      const killed = Date.now();
      current = await worker(name, stay);
      const { at } = await until(() => p.events('assigned').find(({ machine }) => machine === name));
      expect(at - killed).toBeLessThan(30_000);
    }
    expect((await run.done).status).toBe(0);
    expect(p.sessions()).toEqual(['coder a 1']);
    expect(p.read('begun.txt')).toBe('three\n');
    expect(cluster.refs()).toEqual([]);
  });

  test('a worker that wakes up late lands nothing, and leaves the tree alone', async (context) => {
    const { cluster, project, start, worker } = await setUp(context);
    const p = project(ONE);
    const frozen = await worker('one', '5');
    const run = start(p, LINGERING);
    await working(p);
    frozen.child.kill('SIGSTOP');
    await worker('two', '5');
    await until(() => machines(p).includes('two'));
    frozen.child.kill('SIGCONT');
    expect((await run.done).status).toBe(0);
    expect(p.subjects()).toEqual(['By hand', 'feat(a): Feature a']);
    expect(p.read('begun.txt')).toBe('two\n');
    expect(p.git('show', `${p.events('session-started')[0].session.ref}:begun.txt`)).toBe('two');
    expect(cluster.refs()).toEqual([]);
  });

  test('Ctrl-C on a worker hands its session on at once, with the work so far', async (context) => {
    const { project, start, worker } = await setUp(context);
    const p = project(ONE);
    const first = await worker('one', '600');
    const run = start(p, LINGERING, '--attempts', '1');
    await working(p);
    await worker('two');
    first.child.kill('SIGINT');
    const stopped = Date.now();
    expect(await first.done).toBe(130);
    expect((await run.done).status).toBe(0);
    expect(p.events('assigned').find(({ machine }) => machine === 'two').at - stopped).toBeLessThan(10_000);
    expect(p.read('begun.txt')).toBe('one\ntwo\n');
  });

  test.for([true, false])('a restart of Redis loses no work (with its data: %s)', async (keepData, context) => {
    const { cluster, project, start, worker } = await setUp(context);
    const p = project({ features: ['a', 'b'], files: checksOf('a', 'b') });
    await worker('one');
    const run = start(p, 'is coder a && [ ! -f begun.txt ] && { touch begun.txt; echo working; sleep 15; }');
    await working(p);
    await cluster.stopRedis({ keepData });
    await problem(p, /Redis at .* is unreachable/);
    // Longer than BullMQ's blocking read, after which it has to make a new connection.
    await sleep(7000);
    await cluster.startRedis();
    expect((await run.done).status).toBe(0);
    expect(p.subjects()).toEqual(['By hand', 'feat(a): Feature a', 'feat(b): Feature b']);
    expect(p.setbacks()).toEqual([]);
    expect(p.events('session-started')[1].session.resumed).toBe(!keepData);
    expect(cluster.refs()).toEqual([]);
  });

  test('a run that starts right after a killed one gets its work, and removes its refs', async (context) => {
    const { cluster, project, start, worker } = await setUp(context);
    const p = project(ONE);
    await worker('one');
    const script = '[ -f begun.txt ] || { touch begun.txt; echo working; sleep 600; }';
    const killed = start(p, script);
    await working(p);
    killed.child.kill('SIGKILL');
    await killed.done;
    expect((await start(p, script).done).status).toBe(0);
    expect(p.has('begun.txt')).toBe(true);
    expect(cluster.refs()).toEqual([]);
  });

  test('with no Redis, Ctrl-C still ends a run and a worker', async (context) => {
    const { cluster, project, start, worker } = await setUp(context);
    const p = project(ONE);
    const one = await worker('one', '600');
    const run = start(p, LINGERING);
    await working(p);
    await cluster.stopRedis({ keepData: false });
    await problem(p, /unreachable/);
    const began = Date.now();
    for (const { child } of [run, one]) child.kill('SIGINT');
    expect([(await run.done).status, await one.done]).toEqual([130, 130]);
    expect(Date.now() - began).toBeLessThan(7000);
  });
});
