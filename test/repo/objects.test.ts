import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Repository } from '../../src/repo/repository.ts';
import { project } from '../support/project.ts';

const FILES = { empty: '', large: 'x\n'.repeat(500_000), 'two\nlines': 'a\0b', 'folder/looks': 'HEAD:gone missing\n' };

async function open() {
  const p = project({ files: FILES });
  for (const [name, target] of Object.entries({ link: 'large', loop: 'loop', out: '../out', dangling: 'gone' }))
    symlinkSync(target, join(p.dir, name));
  p.git('add', '--all');
  p.git('commit', '--message', 'Links');
  const repository = await Repository.at(p.dir, p.env);
  return repository;
}

test('each answer goes to its own question, whatever the names and contents', async () => {
  const repository = await open();
  const nowhere = ['gone', 'gone\ntoo', 'é\n1 2\n', 'loop', 'out', 'dangling', 'folder', 'empty/below'];
  const names = [...nowhere, ...Object.keys(FILES), 'link', ...nowhere].map((name) => `HEAD:${name}`);
  const expected = [
    ...nowhere.map(() => undefined),
    ...Object.values(FILES),
    FILES.large,
    ...nowhere.map(() => undefined),
  ];

  for (const blobs of await Promise.all([repository.read(names), repository.read(names)]))
    expect(blobs.map((blob) => blob?.toString())).toEqual(expected);
});
