// For projects that install from the real registry.
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { PATH_VARIABLES } from '../dist/sandbox/visibility.js';

export const NPM_CI =
  'cmp -s package-lock.json node_modules/.installed || { npm ci --no-audit --no-fund; cp package-lock.json node_modules/.installed; }';

/** Gives the project this machine's way to the registry first. */
export function commitLockfile(project) {
  for (const name of [...PATH_VARIABLES, 'HTTPS_PROXY']) if (process.env[name]) project.env[name] = process.env[name];
  if (existsSync(join(homedir(), '.npmrc'))) copyFileSync(join(homedir(), '.npmrc'), join(project.home, '.npmrc'));
  execFileSync('npm', ['install', '--package-lock-only'], { cwd: project.dir, env: project.env, stdio: 'ignore' });
  project.commit({ 'package-lock.json': project.read('package-lock.json') });
}
