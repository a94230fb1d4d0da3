import { describe, expect, test } from 'vitest';
import { agent, checksOf, project, serve } from '../support/project.ts';

test('testers do not steady checks without end when it is the app that fails at random', async () => {
  const ids = ['a', 'b', 'c', 'd', 'e', 'f'];
  const p = project({ features: ids, files: { '.gitignore': '.next\n' } });
  // Each route's first request fails on a clean checkout, as with a server that compiles on demand.
  const check = (id) => `test -f ${id}.txt && mkdir -p .next && ! mkdir .next/${id} # $RANDOM`;
  const script = `is tester && { mkdir -p checks; id=\${PAWL_DISPUTED:-$PAWL_FEATURE}; echo "${check('$id')}" > checks/$id.sh; exit; }`;

  const { status, text } = await p.pawl('run', ...agent(script));

  expect(status, text).toBe(0);
  expect(p.sessions().filter((session) => session.includes('steady')).length).toBeOneOf([1, 2, 3]);
});

describe('exit 75', () => {
  test('after work counts as a session', async () => {
    const p = project({ features: ['a'], files: checksOf('a') });
    const { status, text } = await p.pawl('run', '--max-iterations', '1', ...agent('echo x >> draft; exit 75'));
    expect([status, p.sessions(), p.setbacks()], text).toEqual([1, ['coder a 1'], []]);
  });

  test('with no work is free', async () => {
    let calls = 0;
    const port = await serve((_, response) => response.writeHead(calls++ < 2 ? 429 : 200).end());
    const p = project({ features: ['a'], files: checksOf('a'), settings: { services: [port], attempts: 1 } });
    const { status } = await p.pawl('run', '--max-iterations', '1', ...agent(`curl -sf 127.0.0.1:${port} || exit 75`));
    expect([status, calls]).toEqual([0, 3]);
  });
});

describe("a repair of the project's own check", () => {
  test('is dropped when the person commits a fix while its session runs', async () => {
    const port = await serve((_, response) => (p.commit({ 'fixed.txt': '' }), response.end()));
    const files = { ...checksOf('a'), 'checks/_project.sh': 'test -f fixed.txt' };
    const p = project({ features: ['a'], files, settings: { services: [port], attempts: 1 } });

    const { status, text } = await p.pawl(
      'run',
      ...agent(`is coder '' && { curl -s 127.0.0.1:${port}; sleep 60; exit 1; }`),
    );

    expect([status, p.events('blocked')], text).toEqual([0, []]);
  });

  test('is dropped by the next run when its cause was outside the tree, and not retried while it lasts', async () => {
    let up = false;
    const port = await serve((_, response) => response.writeHead(up ? 200 : 500).end());
    const files = { ...checksOf('a'), 'checks/_project.sh': `curl -sf 127.0.0.1:${port}` };
    const p = project({ features: ['a'], files, settings: { services: [port], attempts: 1 } });
    const run = async () => (await p.pawl('run', ...agent())).status;

    expect([await run(), await run(), p.sessions().length]).toEqual([1, 1, 1]);
    up = true;
    expect(await run()).toBe(0);
  });
});

describe('an agent that cannot start', () => {
  test.each(['no-such-agent --print', 'bash agnet.sh', 'node agnet.js', 'python3 ~/agnet.py', 'echo "unclosed'])(
    '`%s` stops the run at once, and the corrected command goes on',
    async (command) => {
      const p = project({ features: ['a'], files: checksOf('a'), settings: { attempts: 1 } });
      expect(await p.pawl('run', '--agent-command', command)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('cannot start'),
      });
      expect(p.setbacks()).toEqual([]);
      expect((await p.pawl('run', ...agent())).status).toBe(0);
    },
  );

  test.each([
    [['a', 'start', 'in', 'nested'], '1', 2],
    [['a', 'b:a'], '3', 2],
    [['a', 'b:a'], '1', 1],
  ])(
    'with the features %j and %s attempts ends in status %i, and the corrected command goes on',
    async (features, attempts, expected) => {
      const p = project({ features, files: checksOf(...features.map((feature) => feature.split(':')[0])) });
      const crash = agent('echo "$PAWL_FEATURE: cannot start in a nested session $RANDOM" >&2; exit 1');
      expect([(await p.pawl('run', '--attempts', attempts, ...crash)).status, p.sessions().length <= 3]).toEqual([
        expected,
        true,
      ]);
      expect((await p.pawl('run', '--attempts', attempts, ...agent())).status).toBe(0);
    },
  );

  test("is not what an agent is that only runs into the project's missing module", async () => {
    const p = project({ features: ['a'], files: checksOf('a') });
    expect((await p.pawl('run', ...agent('is coder a 1 && exec node missing.js'))).status).toBe(0);
    expect(p.setbacks()).toEqual(['a crash']);
  });
});
