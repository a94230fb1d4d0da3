import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { describe, expect, test } from 'vitest';
import { addressOf, isRemoteAddress } from '../../src/repo/remote.ts';
import { inboxKey, ordersKey, PREFIX, queueName } from '../../src/runners/queue/protocol.ts';
import { Delivery } from '../../src/runners/queue/run/delivery.ts';
import { Outbox } from '../../src/runners/queue/worker/outbox.ts';
import { freePort, PASSWORD } from '../support/cluster.ts';
import { agent, until } from '../support/project.ts';
import { scene } from './scene.ts';

const commit = 'a'.repeat(40);
const JOB = {
  ...{ kind: 'checks', id: 'job', commit, branch: commit, checksFolder: 'checks', checkTimeout: 1000 },
  ...{ checks: [{ file: 'checks/a.sh', retries: 0 }], expect: 'pass', failFast: true },
};

function client(cluster, context) {
  const redis = new Redis(cluster.queue).on('error', () => {});
  context.onTestFinished(() => redis.disconnect());
  return redis;
}

describe.concurrent('the queue', () => {
  test('refuses at once what it cannot reach, and prints no password', async (context) => {
    const { cluster, project } = await scene(context);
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
    const { cluster, worker } = await scene(context);
    const redis = client(cluster, context);
    await worker('one');
    await redis.set(ordersKey('run'), '{"delivery": []}');
    const job = { ...JOB, commit: '--all', checksFolder: '../up' };
    const envelope = { run: 'run', delivery: 'delivery', remote: 'ext::true', job };
    await new Queue(queueName('checks'), { connection: redis, prefix: PREFIX })
      .on('error', () => {})
      .add('job', envelope);
    const answer = await until(async () => /unable.*/.exec(String(await redis.xrange(inboxKey('run'), '-', '+')))?.[0]);
    for (const field of ['at remote', 'at job.commit', 'at job.checksFolder']) expect(answer).toContain(field);
  });

  test('holds little of a large piece of evidence while nobody reads it', async (context) => {
    const redis = client((await scene(context)).cluster, context);
    await redis.set(ordersKey('run'), '{}', 'PX', 3000);
    const outbox = new Outbox(redis, 'run', { delivery: 'delivery', execution: 'one' });
    outbox.send({ event: { type: 'evidence', name: 'large.zip', base64: 'A'.repeat(27_000_000) } });
    await outbox.flush();
    const held = String(await redis.xrange(inboxKey('run'), '-', '+')).length;
    expect(held).toBeGreaterThan(0);
    expect(held).toBeLessThan(9_000_000);
  });
});

describe('a delivery', () => {
  const checked = (file) => ({ event: { type: 'checked', file } });
  const ran = (...files) => {
    const results = files.map((file) => ({ file, status: 'passed', output: '', ms: 1, evidence: [], judged: [] }));
    return { saved: false, result: { kind: 'ran', results } };
  };
  async function hear(...pieces) {
    const files = [];
    const delivery = new Delivery(JOB, ({ file }) => files.push(file));
    for (const [execution, index, line] of pieces)
      delivery.receive({ execution, index, text: `${JSON.stringify(line)}\n` });
    return { files, result: (await delivery.reply)?.result };
  }

  test('hears each piece once, and only from the last execution to begin', async () => {
    const pieces = [
      ['x', 0, checked('1')],
      ['x', 0, checked('1')],
      ['y', 0, checked('2')],
      ['x', 1, ran()],
    ];
    expect(await hear(...pieces, ['y', 1, ran('checks/a.sh')])).toEqual({
      files: ['1', '2'],
      result: ran('checks/a.sh').result,
    });
  });

  test('is lost when a piece is missing', async () => {
    expect(await hear(['x', 0, checked('1')], ['x', 2, ran()])).toEqual({ files: ['1'], result: undefined });
  });

  test.for([ran('checks/other.sh'), ran('checks/a.sh', 'checks/a.sh'), { saved: false, result: 7 }])(
    'refuses an answer that does not fit the job (%#)',
    async (line) => expect((await hear(['x', 0, line])).result).toMatchObject({ kind: 'unable', lasting: true }),
  );
});

describe('a remote', () => {
  test.for([
    ['https://me:secret@example.com/app.git', 'https://example.com/app.git'],
    ['https://token@example.com:8443/app.git', 'https://example.com:8443/app.git'],
    ['ssh://git:secret@example.com/app.git', 'ssh://git@example.com/app.git'],
    ['git@example.com:team/app.git', 'git@example.com:team/app.git'],
    ['/srv/app.git', '/srv/app.git'],
  ])('%s travels as %s', ([url, address]) => {
    expect([addressOf(url), isRemoteAddress(address)]).toEqual([address, true]);
  });

  test.for([
    '--upload-pack=true',
    'ext::true',
    'ssh://-oProxyCommand=true/a',
    '-oX:a',
    'other://example.com/a',
    '../a',
  ])('%s is refused', (text) => expect(isRemoteAddress(text)).toBe(false));
});
