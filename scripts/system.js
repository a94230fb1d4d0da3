// Installs what Pawl needs from the system: Chromium, and the sandbox's programs. Does nothing if they are there.
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { findChromium } from '../dist/sandbox/chromium.js';
import { which } from '../dist/system/files.js';

const PACKAGES = { bwrap: 'bubblewrap', socat: 'socat' };
const MANAGERS = {
  // Chromium recommends some ninety more, among them printer tools and a daemon that listens on the network.
  'apt-get': 'apt-get update && apt-get install -y --no-install-recommends',
  dnf: 'dnf install -y',
  pacman: 'pacman -S --noconfirm',
};

const has = (program) => Boolean(which(program, process.env));
// Progress goes to stderr, so that `npm start -- status --json` prints only JSON.
const succeeds = (command, ...args) => spawnSync(command, args, { stdio: ['ignore', 2, 2] }).status === 0;
const isDebian = () => spawnSync('grep', ['-qx', 'ID=debian', '/etc/os-release']).status === 0;

// Arguments name further programs whose package has the same name.
const wanted = { ...PACKAGES, ...Object.fromEntries(process.argv.slice(2).map((name) => [name, name])) };
const missing = Object.entries(wanted).flatMap(([program, name]) =>
  process.platform === 'linux' && !has(program) ? name : [],
);

// Ubuntu's own Chromium is a snap, which cannot run in the sandbox. There, and elsewhere, Playwright brings one.
const needsBrowser = !(await findChromium(process.env));
if (needsBrowser && isDebian()) missing.push('chromium-headless-shell', 'fonts-liberation');
if (missing.length > 0) {
  const install = Object.entries(MANAGERS).find(([manager]) => has(manager))?.[1];
  if (!install) stop(`Install these with your package manager: ${missing.join(' ')}`);
  asRoot(`${install} ${missing.join(' ')}`);
}
if (needsBrowser && !isDebian()) {
  const playwright = createRequire(import.meta.url).resolve('@playwright/test/cli');
  if (process.platform === 'linux' && has('apt-get'))
    asRoot(`"${process.execPath}" "${playwright}" install-deps chromium`, true);
  if (!succeeds(process.execPath, playwright, 'install', '--no-shell', 'chromium'))
    stop('Chromium could not be installed.');
}

function asRoot(command, goOnWithout = false) {
  const root = process.getuid() === 0;
  const script = `export DEBIAN_FRONTEND=noninteractive; ${command}`;
  if (root ? succeeds('sh', '-c', script) : has('sudo') && succeeds('sudo', '-n', 'sh', '-c', script)) return;
  const message = `Pawl needs some system packages. Type this, and then run the same command again:\n${root ? command : `sudo sh -c '${command}'`}`;
  if (goOnWithout) console.error(message);
  else stop(message);
}

function stop(message) {
  console.error(message);
  process.exit(2);
}
