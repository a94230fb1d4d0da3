// Replays the proven browser checks with stock Playwright. It needs no Pawl: node .pawl/replay.mjs
// CHROME_BIN names a browser to use in place of Playwright's own, and APP_URL an app that ignores PORT.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PLAYWRIGHT = '@playwright/test@VERSION';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const read = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
const run = (program, args, env) => spawnSync(program, args, { stdio: 'inherit', env }).status === 0;

const proofs = (existsSync('.pawl/proofs') ? readdirSync('.pawl/proofs') : [])
  .map((name) => JSON.parse(read(`.pawl/proofs/${name}`)))
  .filter(({ passed, check = '' }) => passed && check.endsWith('.spec.ts') && existsSync(check));
if (proofs.length === 0) {
  console.log('No browser check is proven yet.');
  process.exit();
}

// Beside the checks, they find it, and the project's own dependencies stay as they are.
const folder = proofs[0].check.replace(/\/[^/]+$/, '');
const playwright = join(folder, 'node_modules/.bin/playwright');
mkdirSync(join(folder, 'node_modules'), { recursive: true });
const isReady =
  (existsSync(playwright) || run('npm', ['install', '--prefix', folder, '--no-save', '--no-audit', PLAYWRIGHT])) &&
  (process.env.CHROME_BIN || run(playwright, ['install', 'chromium', '--only-shell']));
writeFileSync(join(folder, 'node_modules/.gitignore'), '*\n');
if (!isReady) process.exit(2);

// A check that has to run alone gets a fresh app to itself.
const together = proofs.filter(({ alone }) => !alone);
const groups = [together, ...proofs.filter(({ alone }) => alone).map((proof) => [proof])];
const results = groups.filter((group) => group.length > 0).map(replay);
process.exit(results.every(Boolean) ? 0 : 1);

function replay(group) {
  const scratch = mkdtempSync(join(tmpdir(), 'replay-'));
  const fixed = process.env.APP_URL ?? /"url"\s*:\s*"(.+?)"/.exec(read('pawl.json'))?.[1];
  const { PORT = fixed ? undefined : '4317' } = process.env;
  const url = fixed ?? `http://localhost:${PORT}`;
  const env = { ...process.env, PORT, APP_URL: url, DATA_DIR: join(scratch, 'data'), PAWL_JOB: 'pawl_replay' };
  const config = {
    testDir: join(process.cwd(), folder),
    testMatch: group.map(({ check }) => join(process.cwd(), check).replace(/[^\w/.-]/g, '?')),
    outputDir: join(scratch, 'results'),
    workers: 1,
    timeout: 120_000,
    use: { baseURL: url, ignoreHTTPSErrors: true, launchOptions: { executablePath: env.CHROME_BIN } },
    // init.sh may leave the app running in the background, and exit.
    webServer: {
      command: 'bash init.sh && sleep 86400',
      cwd: process.cwd(),
      port: Number(new URL(url).port),
      timeout: 600_000,
    },
  };
  mkdirSync(env.DATA_DIR);
  writeFileSync(join(scratch, 'config.cjs'), `module.exports = ${JSON.stringify(config)}`);
  const passed = run(playwright, ['test', '--config', join(scratch, 'config.cjs')], env);
  if (existsSync(join(folder, '_teardown.sh'))) run('bash', [join(folder, '_teardown.sh')], env);
  return passed;
}
