// Other harnesses, installed from npm on first use, and run with the same stand-in agent.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../test/support/scratch.js';
import { timed, withProject } from './measure.js';

const FOLDER = join(ROOT, '.cache/peers');
const PACKAGES = ['ralph-tui@0.11.0', 'bun@1.5.0', 'ralphy-cli@4.7.2'];

export function peer(name) {
  if (!existsSync(join(FOLDER, 'node_modules/.bin', name))) {
    mkdirSync(FOLDER, { recursive: true });
    execFileSync('npm', ['install', '--prefix', FOLDER, '--loglevel=error', ...PACKAGES]);
  }
  return join(FOLDER, 'node_modules/.bin', name);
}

const STAND_IN = `#!/bin/bash
[ "$1" = --version ] && { echo '2.0.0 (Claude Code)'; exit; }
read -r id seconds < <(grep -o 'BUILD f[0-9]* [0-9.]*' | head -1 | cut -d' ' -f2-)
sleep "$seconds"; echo built > "$id.txt"
echo '{"type":"result","subtype":"success","result":"<promise>COMPLETE</promise>"}'
`;

export function ralphTime(features, jobs) {
  const userStories = features.map(({ id, depends_on, seconds }) => {
    return {
      id,
      title: `Feature ${id}`,
      description: `BUILD ${id} ${seconds}`,
      acceptanceCriteria: [],
      priority: 1,
      passes: false,
      dependsOn: depends_on,
    };
  });
  const files = {
    'prd.json': JSON.stringify({ name: 'Bench', userStories }),
    // Without the version, it would first upgrade this file and fetch skills from the network.
    '.ralph-tui/config.toml': 'configVersion = "2.1"\nautoCommit = true\niterationDelay = 0\nmaxIterations = 0\n',
    '.gitignore': '.ralph-tui/\n',
  };
  return withProject({ files }, async (project) => {
    writeFileSync(join(project.home, 'claude'), STAND_IN, { mode: 0o755 });
    project.git('config', 'user.name', 'Bench');
    project.git('config', 'user.email', 'bench@example.com');
    const env = { ...project.env, PATH: `${project.home}:${FOLDER}/node_modules/.bin:${project.env.PATH}` };
    const args = [
      'run',
      '--prd',
      'prd.json',
      '--agent',
      'claude',
      '--headless',
      '--no-setup',
      '--no-notify',
      '--parallel',
      String(jobs),
      '--direct-merge',
    ];
    const program = peer('ralph-tui');
    // It runs with no network, since it needs none.
    return timed(() => {
      const { status, stdout, stderr } = spawnSync('unshare', ['-Urn', program, ...args], {
        cwd: project.dir,
        env,
        encoding: 'utf8',
        timeout: 600_000,
      });
      return { status: status || features.filter(({ id }) => !project.has(`${id}.txt`)).length, text: stdout + stderr };
    });
  });
}
