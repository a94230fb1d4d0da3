import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { findChromium } from '../../src/sandbox/chromium.ts';
import { agent, checksOf, project, put, serve } from '../support/project.ts';

/** Puts a script in the browser's place. */
function withBrowser(p, script) {
  put(`${p.home}/bin/chromium-headless-shell`, `#!/bin/sh\n${script}`);
  p.env.PATH = `${p.home}/bin:${p.env.PATH}`;
}

test('no session is paid for until a stub app and the browser have worked, and that is remembered', async () => {
  let launches = 0;
  const port = await serve((_, response) => response.end(String(launches++)));
  const real = await findChromium(process.env);
  const p = project({ features: ['a', 'b'], settings: { services: [port], allowRead: [dirname(real)] } });

  withBrowser(p, 'echo libnss3.so is missing >&2; exit 127');
  const { status, stderr } = await p.pawl('run', ...agent());
  expect([status, stderr]).toEqual([2, expect.stringMatching(/no session was started[^]*libnss3\.so is missing/)]);
  expect([p.sessions(), p.setbacks()]).toEqual([[], []]);

  withBrowser(p, `curl -s 127.0.0.1:${port} > /dev/null; exec ${real} "$@"`);
  await p.pawl('run', '--max-iterations', '1', ...agent());
  expect((await p.pawl('run', ...agent())).status).toBe(0);
  expect(launches).toBe(1);
});

test('a project that has only shell checks needs no browser that works', async () => {
  const p = project({ features: ['a'], files: checksOf('a') });
  withBrowser(p, 'exit 127');
  expect((await p.pawl('run', ...agent())).status).toBe(0);
});
