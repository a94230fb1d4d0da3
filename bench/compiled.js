// Projects that compile: a gate from cold and from the last landed build, and the disk that their workspaces take.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statfsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { agent, checksOf } from '../test/support/scratch.js';
import { report, s, timed, withProject } from './measure.js';
import { commitLockfile, NPM_CI } from './registry.js';

const IDS = ['a', 'b', 'c'];

function usedMegabytes(folder) {
  execFileSync('sync');
  const { blocks, bfree, bsize } = statfsSync(folder);
  return ((blocks - bfree) * bsize) / 1e6;
}

/** Set TMPDIR to a folder on the file system to measure, which nothing else may write to meanwhile. */
export async function next() {
  const files = {
    ...checksOf(...IDS),
    '.gitignore': 'node_modules\n.next\n',
    'package.json': JSON.stringify({ dependencies: { next: '15', react: '19', 'react-dom': '19' } }),
    'app/layout.js': 'export default ({ children }) => <html><body>{children}</body></html>;',
    'app/page.js': 'export default () => <h1>Home</h1>;',
    'init.sh': `set -e
${NPM_CI}
# In a container, Next.js would make a new key for each build, and never use its cache.
[ ! -f /.dockerenv ] || export NEXT_SERVER_ACTIONS_ENCRYPTION_KEY=${btoa('k'.repeat(32))}
node_modules/.bin/next build >> "$npm_config_cache/builds"
exec node_modules/.bin/next start`,
  };
  await withProject({ features: IDS, files }, async (project) => {
    commitLockfile(project);
    const before = usedMegabytes(project.root);
    const coder = 'mkdir app/$PAWL_FEATURE; cp app/page.js app/$PAWL_FEATURE/';
    await timed(() => project.pawl('run', '-j', '2', ...agent(coder)));

    const cache = join(project.home, '.cache/pawl');
    const slot = join(
      cache,
      readdirSync(cache).find((name) => name !== 'trials'),
      'gate-0',
    );
    const sizeOf = (path) => `${Number.parseInt(execFileSync('du', ['-sB1000000', join(slot, path)]))} MB`;
    const taken = `${Math.round(usedMegabytes(project.root) - before)} MB`;
    report(
      "A Next.js app's workspaces at -j 2",
      taken,
      `with npm's downloads of ${sizeOf('cache')}`,
      `one install ${sizeOf('workspace/node_modules')}`,
    );

    // This is the gate's workspace, with no session beside it.
    project.commit({ 'app/more/page.js': files['app/page.js'] });
    await timed(() => project.pawl('verify'));
    const builds = readFileSync(join(slot, 'cache/npm/builds'), 'utf8').match(/(?<=Compiled successfully in )\S+/g);
    report('Its compiler, at the gate', `${builds[0]} from cold`, `${builds.at(-1)} after a further commit`);
  });
}

export async function rust() {
  const files = {
    ...checksOf(...IDS),
    '.gitignore': 'target\nCargo.lock\n',
    'Cargo.toml': '[package]\nname = "tool"\nedition = "2021"\n[dependencies]\nbulk = { path = "bulk" }\n',
    'bulk/Cargo.toml': '[package]\nname = "bulk"\nedition = "2021"\n',
    'bulk/src/lib.rs': Array.from(
      { length: 4000 },
      (_, at) => `#[derive(Debug, Clone, PartialEq)] pub struct S${at}(String, Vec<u8>);`,
    ).join('\n'),
    'src/main.rs': 'fn main() {}\n',
    'init.sh': 'cargo build',
  };
  await withProject({ features: IDS, files }, async (project) => {
    project.env.PATH += `:${homedir()}/.cargo/bin`;
    project.env.RUSTUP_HOME = join(homedir(), '.rustup');
    await timed(() => project.pawl('run', ...agent('echo "pub fn $PAWL_FEATURE() {}" >> src/main.rs')));

    // From the start of each step to its first check.
    const checking = project.events('activity').filter(({ text }) => text === 'checking');
    const steps = project.events('step-started').filter(({ kind }, at) => at === 0 || kind === 'gate');
    const [cold, ...warm] = steps.map(({ step, at }) => (checking.find((event) => event.step === step).at - at) / 1000);
    report(
      'Rust, with a crate of 4,000 types',
      `ready from cold in ${s(cold)}`,
      `at later gates in ${warm.map(s).join(', ')}`,
    );
  });
}
