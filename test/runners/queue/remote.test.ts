import { describe, expect, test } from 'vitest';
import { addressOf, isRemoteAddress } from '../../../src/repo/remote.ts';

describe('a remote', () => {
  test.for([
    ['https://me:secret@example.com/app.git', 'https://example.com/app.git'],
    ['https://token@example.com:8443/app.git', 'https://example.com:8443/app.git'],
    ['ssh://git:secret@example.com/app.git', 'ssh://git@example.com/app.git'],
    ['git@example.com:team/app.git', 'git@example.com:team/app.git'],
    ['/srv/app.git', '/srv/app.git'],
  ])('%s travels as %s', ([url, address]) => {
    expect([addressOf(url), isRemoteAddress(address)]).toEqual([address, true]);
  });

  test.for([
    '--upload-pack=true',
    'ext::true',
    'ssh://-oProxyCommand=true/a',
    '-oX:a',
    'other://example.com/a',
    '../a',
  ])('%s is refused', (text) => expect(isRemoteAddress(text)).toBe(false));
});
