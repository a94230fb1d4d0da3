import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workspacesOf } from '../../src/runners/local/workspaces.ts';
import { project } from '../support/project.ts';

test('checks that are known to wait are spread over several instances of the app, and each gets its verdict', async () => {
  const ids = Array.from({ length: 40 }, (_, index) => `f${index}`);
  const p = project();
  const log = join(p.home, 'workspaces.txt');
  const files = Object.fromEntries(ids.map((id) => [`checks/${id}.sh`, id === 'f39' ? 'false' : `pwd >> ${log}`]));
  p.fill({ features: ids.map((id) => ({ id, passes: true })), files });
  const instances = async () => {
    writeFileSync(log, '');
    // In the sandbox, no two jobs could write to one file.
    expect((await p.pawl('verify', '--no-sandbox')).stdout).toMatch(/✗ f39:[^]*39 passed, 1 failed\n/);
    return new Set(readFileSync(log, 'utf8').trim().split('\n')).size;
  };
  expect(await instances()).toBe(1);

  const file = join(workspacesOf({ gitFolder: `${p.dir}/.git`, folder: '' }, p.env), 'timings.json');
  const timed = Object.keys(JSON.parse(readFileSync(file, 'utf8')));
  expect(timed).toHaveLength(39);
  writeFileSync(
    file,
    JSON.stringify(Object.fromEntries(timed.map((check) => [check, { ms: 600_000, processorMs: 9 }]))),
  );
  expect(await instances()).toBe(4);
});
