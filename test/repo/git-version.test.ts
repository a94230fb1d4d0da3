import { expect, test } from 'vitest';
import { howToGetGit } from '../../src/repo/git-version.ts';

test.each([
  ['ID=ubuntu\nID_LIKE=debian\nVERSION_ID="22.04"', 'ppa:git-core/ppa'],
  ['ID=linuxmint\nID_LIKE="ubuntu debian"', 'ppa:git-core/ppa'],
  ['ID=debian\nVERSION_ID="12"', 'apt-get install -y git'],
  ['ID=debian\nVERSION_ID="11"', 'git-scm.com'],
  ['ID="rocky"\nID_LIKE="rhel centos fedora"', 'dnf upgrade'],
])('the advice for %j leads to a git that is new enough', (release, advice) => {
  expect(howToGetGit(release)).toContain(advice);
});
