// For projects that install from the real registries.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { PATH_VARIABLES } from '../dist/sandbox/visibility.js';

export const NPM_CI =
  'cmp -s package-lock.json node_modules/.installed || { npm ci --no-audit --no-fund; cp package-lock.json node_modules/.installed; }';

const NPM = ['package-lock.json', 'npm', 'install', '--package-lock-only'];

/** Gives the project this machine's way to the registries, and commits the lockfile that a command makes. */
export function commitLockfile(project, [file, command, ...args] = NPM) {
  for (const name of [...PATH_VARIABLES, 'HTTPS_PROXY']) if (process.env[name]) project.env[name] = process.env[name];
  for (const path of ['.npmrc', '.cargo/config.toml'])
    if (existsSync(join(homedir(), path))) cpSync(join(homedir(), path), join(project.home, path));
  execFileSync(command, args, { cwd: project.dir, env: project.env, stdio: 'ignore' });
  project.commit({ [file]: project.read(file) });
}
