import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { which } from '../../src/system/files.ts';
import { ROOT } from '../support/project.ts';

const FOLDER = join(ROOT, 'test/agents/programs');
const STAMP = join(FOLDER, 'node_modules/.installed');
/** codex-acp needs Node 22. */
const NODE_BIN =
  Number.parseInt(process.versions.node) >= 22 ? dirname(process.execPath) : join(ROOT, '.cache/node24/bin');

/** CI always has a way to such a Node. A contributor's machine may not. */
export const CODEX_RUNS = Boolean(
  process.env.CI || existsSync(join(NODE_BIN, 'node')) || which('micromamba', process.env),
);

/** Installs the pinned agent programs if they are missing. */
export function installPrograms() {
  const lockfile = readFileSync(join(FOLDER, 'package-lock.json'), 'utf8');
  if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== lockfile) {
    execFileSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: FOLDER });
    // This script only links the right binary. The others compile native modules that no test needs.
    execFileSync(process.execPath, ['postinstall.mjs'], { cwd: join(FOLDER, 'node_modules/opencode-ai') });
    writeFileSync(STAMP, lockfile);
  }
  if (CODEX_RUNS && !existsSync(join(NODE_BIN, 'node'))) {
    execFileSync('micromamba', ['create', '-y', '-p', dirname(NODE_BIN), '-c', 'conda-forge', 'nodejs=24']);
  }
}

/** Gives a project's person the programs as people have them: in their home folder, behind more than one link. */
export function withPrograms(app) {
  const [near, far] = ['bin', '.npm-global/bin'].map((folder) => join(app.home, folder));
  for (const folder of [near, far]) mkdirSync(folder, { recursive: true });
  for (const name of ['codex-acp', 'gemini', 'opencode']) {
    symlinkSync(join(FOLDER, 'node_modules/.bin', name), join(far, name));
    symlinkSync(join(far, name), join(near, name));
  }
  app.env.PATH = `${near}:${NODE_BIN}:${app.env.PATH}`;
  return app;
}
