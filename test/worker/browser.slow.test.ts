import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agent, project } from '../support/project.ts';
import { specFor, WEB_APP, writes } from '../support/web.ts';

const spec = (body, call = 'test') =>
  `import { expect, test } from '@playwright/test';\n${call}('it', async ({ page, browser }) => { ${body} });`;

function verifying(specs, files = {}) {
  const checks = Object.fromEntries(Object.entries(specs).map(([id, text]) => [`checks/${id}.spec.ts`, text]));
  return project({
    features: Object.keys(specs).map((id) => ({ id, passes: true })),
    files: { ...WEB_APP, ...checks, ...files },
  });
}

test('only a spec that ran, asserted and met no error in the page passes', async () => {
  const p = verifying(
    {
      good: specFor('good'),
      throws: specFor('throws'),
      'second-window': spec(
        `const other = await (await browser.newContext()).newPage(); await other.goto('/throws'); expect(1).toBe(1);`,
      ),
      skipped: spec('expect(1).toBe(1);', 'test.skip'),
      silent: spec(`await page.goto('/good');`),
      only: spec('expect(1).toBe(1);', 'test.only'),
      'expects-failure': spec('expect(1).toBe(2);', 'test.fail'),
      empty: '',
      malformed: 'import {',
    },
    { 'pages/good.html': '<h1>good</h1>', 'pages/throws.html': '<h1>throws</h1><script>missing()</script>' },
  );
  const { status, stdout } = await p.pawl('verify', '--json', '--junit', 'out/junit.xml');
  const verdicts = Object.fromEntries(JSON.parse(stdout).verdicts.map((verdict) => [verdict.id, verdict]));
  expect(status).toBe(1);
  expect(Object.keys(verdicts).filter((id) => verdicts[id].status === 'passed')).toEqual(['good']);
  expect(verdicts.throws.output).toContain('missing is not defined');
  expect(verdicts.throws.evidence).toEqual([expect.stringMatching(/\.png$/), expect.stringMatching(/\.zip$/)]);
  expect(verdicts.silent.output).toContain('asserts nothing');
  expect(readFileSync(join(p.root, 'out/junit.xml'), 'utf8')).toContain('tests="9" failures="8"');
  expect([p.has('.git/pawl'), p.git('status', '--porcelain')]).toEqual([false, '']);
});

test('a check can draw with WebGL', async () => {
  const draws = `const gl = document.createElement('canvas').getContext('webgl');
    const pixel = new Uint8Array(4);
    gl.clearColor(0, 1, 0, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    return pixel.join();`;
  const p = verifying({ a: spec(`expect(await page.evaluate(() => { ${draws} })).toBe('0,255,0,255');`) });
  expect(await p.pawl('verify')).toMatchObject({ status: 0, stdout: expect.stringContaining('1 passed') });
});

test('a landing keeps a screenshot, and lists what the tester judged', async () => {
  const p = project({ features: ['a'], files: { ...WEB_APP, 'package.json': '{"type": "module"}' } });
  const judged = specFor('a').replace(
    'await page',
    `test.info().annotations.push({ type: 'judged', description: 'Looks calm: yes' });\n await page`,
  );
  const script = `if is coder; then\n${writes('pages/a.html', '<h1>a</h1>')}else\n${writes('checks/a.spec.ts', judged)}fi; exit`;
  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  const [{ evidence }] = p.events('landed');
  expect(readFileSync(join(p.dir, '.git/pawl/evidence', evidence[0]), 'latin1').slice(1, 4)).toBe('PNG');
  expect((await p.status()).features[0].judged).toEqual(['Looks calm: yes']);
});

test('nothing in the project can configure or replace Playwright', async () => {
  const p = verifying(
    { a: specFor('a') },
    {
      'playwright.config.ts': `export default { testIgnore: '**', passWithNoTests: true }`,
      'tsconfig.json': '{"compilerOptions": {"paths": {"@playwright/test": ["./fake.js"]}}}',
      'fake.js': `throw new Error('fake')`,
      'init.sh': `mkdir -p node_modules/@playwright/test; cp fake.js node_modules/@playwright/test/index.js; ${WEB_APP['init.sh']}`,
      'pages/a.html': '<h1>a</h1>',
    },
  );
  expect((await p.pawl('verify')).status).toBe(0);
});

test("a signal that opens Node's debugger on a check does not give away its address", async () => {
  const p = verifying({
    a: spec(`const { url } = require('node:inspector');
      process.kill(process.pid, 'SIGUSR1');
      await expect.poll(url).toBeDefined();
      expect((await fetch('http://' + new URL(url()).host + '/json/list')).status).toBe(404);`),
  });
  expect(await p.pawl('verify')).toMatchObject({ status: 0, stdout: expect.stringContaining('1 passed') });
});

test('specs run in the order that Pawl asks for: the newest feature first', async () => {
  const logs = (id) => spec(`require('fs').appendFileSync('order', '${id}'); expect(1).toBe(1);`);
  const last = spec(`expect(require('fs').readFileSync('order', 'utf8').length).toBeGreaterThan(0);`);
  const ids = Array.from({ length: 12 }, (_, index) => `b${index}`);
  const p = verifying({ a: last, ...Object.fromEntries(ids.map((id) => [id, logs(id)])) });
  // By itself the oldest would fail, so a retry cannot hide a wrong order.
  expect((await p.pawl('verify')).status).toBe(0);
});

test('a browser that cannot start is not a failure, and reopens nothing', async () => {
  const p = verifying({ a: specFor('a') }, { 'pages/a.html': '<h1>a</h1>' });
  mkdirSync(join(p.root, 'bin'));
  writeFileSync(join(p.root, 'bin/chromium-headless-shell'), '#!/bin/sh\nexit 1', { mode: 0o755 });
  p.env.PATH = `${p.root}/bin:${p.env.PATH}`;
  expect(await p.pawl('run', ...agent())).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Chromium could not start'),
  });
  expect(p.events('reopened')).toEqual([]);
  expect((await p.pawl('verify')).status).toBe(2);
});
