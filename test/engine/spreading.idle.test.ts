import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

test('checks that mostly wait are spread over several instances of the app, and each gets its verdict', async () => {
  const ids = Array.from({ length: 40 }, (_, index) => `f${index}`);
  const p = project();
  const log = join(p.home, 'workspaces.txt');
  const check = (id) => (id === 'f39' ? 'false' : `sleep 4; pwd >> ${log}`);
  const files = Object.fromEntries(ids.map((id) => [`checks/${id}.sh`, check(id)]));
  p.fill({ features: ids.map((id) => ({ id, passes: true })), files });

  // In the sandbox, no two jobs could write to one file.
  const { stdout } = await p.pawl('verify', '--no-sandbox');
  expect(stdout).toMatch(/✗ f39:[^]*39 passed, 1 failed\n/);
  expect(new Set(readFileSync(log, 'utf8').trim().split('\n')).size).toBe(4);
});
