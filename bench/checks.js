// Replaying 200 browser checks.
import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { findChromium } from '../dist/sandbox/chromium.js';
import { agent, checksOf, ROOT } from '../test/support/scratch.js';
import { report, s, stepTimes, timed, times, withProject } from './measure.js';

const IDS = Array.from({ length: 200 }, (_, index) => `f${index}`);

/** An app that takes `delay` milliseconds to save a note, and for each feature a check that saves one. */
function suite(delay) {
  const server = `require('node:http').createServer((request, response) => {
  const note = new URL(request.url, 'http://app').searchParams.get('note');
  const page = '<form><label>Note <input name=note></label><button>Save</button></form>' + (note ? '<p role=status>Saved ' + note : '');
  setTimeout(() => response.writeHead(200, { 'content-type': 'text/html' }).end(page), note ? ${delay} : 0);
}).listen(process.env.PORT);`;
  const spec = (id) => `import { expect, test } from '@playwright/test';
test('saves ${id}', async ({ page }) => {
  await page.goto('/');
  await page.getByLabel('Note').fill('${id}');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('status')).toHaveText('Saved ${id}');
});`;
  const specs = Object.fromEntries(IDS.map((id) => [`checks/${id}.spec.ts`, spec(id)]));
  return {
    features: IDS.map((id) => ({ id, passes: true })),
    files: { 'init.sh': 'exec node server.js', 'server.js': server, ...specs },
  };
}

export function gate() {
  const { features, files } = suite(3000);
  return withProject({ features: [...features, 'new'], files: { ...files, ...checksOf('new') } }, async (project) => {
    await timed(() => project.pawl('run', ...agent()));
    report(
      'The gate on 200 checks that each wait 3 s',
      s(stepTimes(project, 'gate')[0]),
      `${project.events('check-collides', 'check-flaky').length} rerun`,
    );
  });
}

export function verify() {
  return withProject(suite(0), async (project) => {
    const pawl = await timed(() => project.pawl('verify'));
    report('pawl verify, 200 small checks', s(pawl));
    symlinkSync(join(ROOT, 'node_modules'), join(project.dir, 'node_modules'));
    const launchOptions = { executablePath: await findChromium(project.env) };
    const webServer = { command: 'node server.js', port: 19_876, env: { PORT: '19876' } };
    const config = { webServer, workers: '100%', use: { launchOptions } };
    project.write({ 'playwright.config.js': `module.exports = ${JSON.stringify(config)}` });
    const took = await timed(() =>
      spawnSync('node_modules/.bin/playwright', ['test'], { cwd: project.dir, env: project.env }),
    );
    report("playwright test, on Pawl's browser and all cores", s(took), `Pawl takes ${times(pawl / took)} that`);
  });
}
