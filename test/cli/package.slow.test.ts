import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { agent, checksOf, project, ROOT } from '../support/project.ts';

/** Unpacks what `npm pack` would ship, with only the declared dependencies beside it. Returns the package's folder. */
function install(p) {
  const folder = join(p.root, 'node_modules/pawl');
  const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  mkdirSync(folder, { recursive: true });
  execFileSync('cp', ['-r', '--parents', 'package.json', ...manifest.files, folder], { cwd: ROOT });
  for (const name of Object.keys(manifest.dependencies)) {
    mkdirSync(dirname(join(p.root, 'node_modules', name)), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', name), join(p.root, 'node_modules', name));
  }
  return join(folder, manifest.bin.pawl);
}

test('the installed demo builds its app, and catches an uncovered criterion, one false "done" and one regression', async () => {
  const p = project();
  const { status, stdout } = spawnSync(install(p), ['demo', '-C', p.dir], { env: p.env, encoding: 'utf8' });
  expect(stdout).toMatch(/is scripted[^]*4 of 4/);
  expect(status).toBe(0);
  expect(p.setbacks().sort()).toEqual(['finish-book regression', 'remove-book check', 'sign-up no-usable-check']);
  expect(stdout).toContain('No case covers criterion 3.');
  expect(p.events('landed').flatMap(({ evidence }) => evidence)).toHaveLength(1);
});

test('the library runs, steers, verifies and reports, and leaves the process free to exit', () => {
  const p = project({ features: ['a', 'b'], files: checksOf('a', 'b') });
  install(p);
  const program = `import { run, status, steer, UserError, verify } from 'pawl';
const where = { projectDir: 'project' };
const landed = [];
await steer({ type: 'skip', task: 'b' }, where);
const { outcome } = await run({ ...where, agentCommand: process.argv[2], onEvent: (event) => event.type === 'landed' && landed.push(event.task) });
const refused = await run({ projectDir: 'nowhere' }).catch((error) => error instanceof UserError);
console.log(JSON.stringify([outcome, landed, (await status(where)).passing, (await verify(where)).passed, refused, process.listenerCount('SIGINT')]));`;
  writeFileSync(join(p.root, 'use.mjs'), program);
  const output = execFileSync(process.execPath, ['use.mjs', agent()[1]], { cwd: p.root, env: p.env, encoding: 'utf8' });
  expect(JSON.parse(output)).toEqual(['done', ['a'], 1, true, true, 0]);
});

test('doctor tries a real browser check in the sandbox, and names what is missing', async () => {
  const p = project({ features: ['a'] });
  const { status, stdout } = await p.pawl('doctor');
  expect(stdout).toMatch(/✓ trial[^]*✗ agent .*ANTHROPIC_API_KEY[^]*✓ project +1 feature/);
  expect(status).toBe(2);
});

test('an installation that lacks a file is not mistaken for a sandbox that cannot start', () => {
  const p = project({ features: ['a'], files: checksOf('a') });
  const cli = install(p);
  rmSync(join(dirname(cli), 'worker.js'));
  const { status, stderr } = spawnSync(cli, ['run', '-C', p.dir, ...agent()], { env: p.env, encoding: 'utf8' });
  expect(stderr).toMatch(/^Pawl's worker cannot start[^]*worker\.js[^]*install Pawl again/);
  expect([status, p.setbacks()]).toEqual([2, []]);
});
