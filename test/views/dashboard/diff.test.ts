import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Repository } from '../../../src/repo/repository.ts';
import { showDiff } from '../../../src/repo/show.ts';
import { project } from '../../support/project.ts';

test('each file keeps its own lines, whatever its name, kind or content', async () => {
  const p = project({ files: { 'a-link': 'text\n' } });
  rmSync(join(p.dir, 'a-link'));
  symlinkSync('elsewhere', join(p.dir, 'a-link'));
  p.git('add', 'a-link');
  p.commit({ 'b.png': '\0\0', 'c\t"é"': 'diff --git a/x b/x\n', 'd-empty': '', 'e-long': 'line\n'.repeat(2000) });

  const { files } = await showDiff(await Repository.at(p.dir, p.env), 'HEAD');
  expect(files).toMatchObject([
    { path: 'a-link', lines: expect.arrayContaining(['-text', '+elsewhere']) },
    { path: 'b.png', counts: undefined, lines: [] },
    { path: 'c\t"é"', lines: ['@@ -0,0 +1 @@', '+diff --git a/x b/x'] },
    { path: 'd-empty', lines: [] },
    { path: 'e-long', counts: { added: 2000, removed: 0 }, linesLeftOut: 501 },
  ]);
});
