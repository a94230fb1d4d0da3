/** What a machine needs to run jobs. Each function throws a UserError that says what to type. */
import { spawnSync } from 'node:child_process';
import { shipped } from '../package.ts';
import { UserError } from '../system/errors.ts';
import { which } from '../system/files.ts';
import { shellWord } from '../system/text.ts';
import { findChromium } from './chromium.ts';

export const SET_UP = `Type: node ${shellWord(shipped('scripts/system.js'))}`;
const WITHOUT = 'On a machine that is itself disposable, --no-sandbox runs without one.';
const TRIAL = ['--unshare-user', '--unshare-pid', '--unshare-net', '--ro-bind', '/', '/', '--proc', '/proc', 'true'];

export function requireSandbox(env: NodeJS.ProcessEnv): void {
  if (process.platform === 'win32') throw new UserError('Pawl does not run on Windows itself.', 'Run it inside WSL2.');
  if (process.platform !== 'linux') return;
  const missing = ['bwrap', 'socat'].filter((name) => !which(name, env));
  if (missing.length > 0) {
    throw new UserError(
      `The sandbox needs bubblewrap and socat, and there is no ${missing.join(' or ')} on PATH.`,
      `${SET_UP}\n${WITHOUT}`,
    );
  }
  const { status, stderr } = spawnSync('bwrap', TRIAL, { env: { PATH: env.PATH }, encoding: 'utf8' });
  if (status !== 0) throw cannotStart(stderr);
}

export function cannotStart(detail: string): UserError {
  const fixes = [
    'On Ubuntu 24.04 and newer, type: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0',
    'A container must be allowed to make user namespaces.',
  ];
  return new UserError(`The sandbox cannot start: ${detail.trim()}`, [...fixes, WITHOUT].join('\n'));
}

export async function requireChromium(env: NodeJS.ProcessEnv): Promise<string> {
  const chromium = await findChromium(env);
  if (chromium) return chromium;
  throw new UserError('Pawl needs Chromium for browser checks, and found none.', SET_UP);
}
