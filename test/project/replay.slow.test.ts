import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findChromium } from '../../src/sandbox/chromium.ts';
import { when } from '../runners/false-proofs/support.ts';
import { fakeGitHub } from '../support/github.ts';
import { agent, project, ROOT } from '../support/project.ts';
import { specFor, WEB_APP } from '../support/web.ts';

const builds = (id, spec = specFor(id)) =>
  when(`is coder ${id}`, { [`pages/${id}.html`]: `<h1>${id}</h1>` }) +
  when(`is tester ${id}`, { [`checks/${id}.spec.ts`]: spec });

test("a clone runs its browser checks with stock Playwright, by the README's command", async () => {
  const counts = "let n = 0; module.exports = (_, response) => void response.setHeader('visits', ++n);";
  const p = project({ features: ['a', 'b'], files: { ...WEB_APP, 'guard.cjs': counts, 'README.md': '# Shop\n' } });
  const lonely = `// @alone\n${specFor('b').replace("await page.goto('/b');", "expect((await page.goto('/b')).headers().visits).toBe('1');")}`;
  expect((await p.pawl('run', ...agent(builds('a') + builds('b', lonely)))).status).toBe(0);

  const clone = `${p.root}/clone`;
  p.git('clone', '--quiet', '.', clone);
  // The same release that the script would download.
  for (const name of ['@playwright/test', 'playwright', 'playwright-core'])
    cpSync(`${ROOT}node_modules/${name}`, `${clone}/checks/node_modules/${name}`, { recursive: true });
  mkdirSync(`${clone}/checks/node_modules/.bin`);
  symlinkSync('../@playwright/test/cli.js', `${clone}/checks/node_modules/.bin/playwright`);
  const command = /^# Shop\n\n## [^]*```sh\n(.*)\n```\n$/.exec(p.read('README.md'))[1];
  const env = { ...p.env, CHROME_BIN: await findChromium(p.env), PORT: String(20_000 + (process.pid % 10_000)) };
  const replay = () => spawnSync('bash', ['-c', command], { cwd: clone, env, encoding: 'utf8' });

  const { status, stdout, stderr } = replay();
  expect([status, stdout.match(/1 passed/g)?.length], stdout + stderr).toEqual([0, 2]);
  expect([p.git('-C', clone, 'status', '--porcelain'), p.strays()]).toEqual(['', []]);
  writeFileSync(`${clone}/pages/a.html`, '');
  expect(replay().status).toBe(1);
});

test('a pull request of the code alone leaves the README as it was', async () => {
  const p = project({ features: ['a'], files: { ...WEB_APP, 'readme.md': '# Shop\r\n' } });
  const github = fakeGitHub(p);
  await p.pawl('run', '--branch', 'x', ...agent(builds('a')));
  expect(p.git('show', 'x:readme.md')).toContain('# Shop\r\n\r\n## Browser checks\r\n');
  expect((await p.pawl('pr', '--code-only')).status).toBe(0);
  expect(github.git('diff', '--name-only', 'main', 'x')).toBe('pages/a.html');
});
