import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { UserError } from '../system/errors.ts';

/** Merging without a working tree came in git 2.38. */
export function requireGit(env: NodeJS.ProcessEnv): string {
  const [version = '', major, minor] =
    /(\d+)\.(\d+)\S*/.exec(spawnSync('git', ['--version'], { env, encoding: 'utf8' }).stdout ?? '') ?? [];
  if (Number(major) * 100 + Number(minor) >= 238) return version;
  const release = existsSync('/etc/os-release') ? readFileSync('/etc/os-release', 'utf8') : `ID=${process.platform}`;
  throw new UserError(`Pawl needs git 2.38 or newer, and found ${version || 'none'}.`, howToGetGit(release));
}

/** `release` is the text of /etc/os-release. Ubuntu 22.04 and Debian 11 package a git that is too old. */
export function howToGetGit(release: string): string {
  const { ID = '', ID_LIKE = '', VERSION_ID = '' } = parseEnv(release) as Record<string, string>;
  const isLike = (system: string): boolean => `${ID} ${ID_LIKE}`.split(' ').includes(system);
  if (isLike('ubuntu')) {
    return (
      'Type: sudo apt-get update && sudo apt-get install -y software-properties-common && ' +
      'sudo add-apt-repository -y ppa:git-core/ppa && sudo apt-get install -y git'
    );
  }
  if (ID === 'debian' && Number(VERSION_ID) >= 12) return 'Type: sudo apt-get update && sudo apt-get install -y git';
  if (isLike('fedora')) return 'Type: sudo dnf install -y git && sudo dnf upgrade -y git';
  if (ID === 'darwin') return 'Type: brew install git';
  return 'Get a newer one from https://git-scm.com/downloads, and put it first on PATH.';
}
