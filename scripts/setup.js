// Takes a fresh clone to a working one: dependencies, the build, and system packages. Each step runs only if needed.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function step(command, ...args) {
  const { status } = spawnSync(command, args, { stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (changedAt('package-lock.json') > changedAt('node_modules/.package-lock.json')) {
  step('npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error');
}
const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).map((path) => `src/${path}`);
if (sources.some((path) => changedAt(path) > changedAt('bin/pawl.js'))) step(process.execPath, 'scripts/build.js');
step(process.execPath, 'scripts/system.js', ...process.argv.slice(2));
