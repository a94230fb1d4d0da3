import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { describe, expect, test } from 'vitest';
import { inboxKey, ordersKey, PREFIX, queueName } from '../../../src/runners/queue/protocol.ts';
import { Outbox } from '../../../src/runners/queue/worker/outbox.ts';
import { freePort, PASSWORD } from '../../support/cluster.js';
import { agent, until } from '../../support/project.ts';
import { setUp } from './setup.ts';

function client(cluster, context) {
  const redis = new Redis(cluster.queue).on('error', () => {});
  context.onTestFinished(() => redis.disconnect());
  return redis;
}

describe.concurrent('the queue', () => {
  test('refuses at once what it cannot reach, and prints no password', async (context) => {
    const { cluster, project } = await setUp(context);
    const p = project({ features: ['a'] });
    const closed = `127.0.0.1:${await freePort()}`;
    for (const [queue, remote, message] of [
      [`redis://:hunter2@${closed}`, cluster.remote, 'ECONNREFUSED'],
      [cluster.queue.replace(PASSWORD, 'hunter2'), cluster.remote, 'WRONGPASS'],
      [`redis://:hunter2/x@${closed}`, cluster.remote, '--queue is no Redis URL'],
      [cluster.queue, `http://me:hunter2@${closed}/app.git`, `cannot read the remote http://${closed}/app.git`],
      [cluster.queue, `http://me:hunter2/x@${closed}/app.git`, '--remote is no path'],
    ]) {
      const { status, text } = await p.pawl('run', '--queue', queue, '--remote', remote, ...agent());
      expect([status, text]).toEqual([2, expect.stringContaining(message)]);
      expect(text).not.toContain('hunter2');
    }
    expect(p.events()).toEqual([]);
  });

  test('has a worker turn down a job that is not valid', async (context) => {
    const { cluster, worker } = await setUp(context);
    const redis = client(cluster, context);
    await worker('one');
    await redis.set(ordersKey('run'), '{"delivery": []}');
    const job = { kind: 'checks', id: 'job', commit: '--all', checksFolder: '../up' };
    const envelope = { run: 'run', delivery: 'delivery', remote: 'ext::true', job };
    await new Queue(queueName('checks'), { connection: redis, prefix: PREFIX })
      .on('error', () => {})
      .add('job', envelope);
    const answer = await until(async () => /unable.*/.exec(String(await redis.xrange(inboxKey('run'), '-', '+')))?.[0]);
    for (const field of ['at remote', 'at job.commit', 'at job.checksFolder']) expect(answer).toContain(field);
  });

  test('holds little of a large piece of evidence while nobody reads it', async (context) => {
    const redis = client((await setUp(context)).cluster, context);
    await redis.set(ordersKey('run'), '{}', 'PX', 3000);
    const outbox = new Outbox(redis, 'run', { delivery: 'delivery', execution: 'one' });
    outbox.send({ event: { type: 'evidence', name: 'large.zip', base64: 'A'.repeat(27_000_000) } });
    await outbox.flush();
    const held = String(await redis.xrange(inboxKey('run'), '-', '+')).length;
    expect(held).toBeGreaterThan(0);
    expect(held).toBeLessThan(9_000_000);
  });
});
