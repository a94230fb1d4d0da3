// How long a session waits for its workspace and its app, cold and warm.
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { PATH_VARIABLES } from '../dist/sandbox/visibility.js';
import { agent, checksOf } from '../test/support/scratch.js';
import { ms, report, stepTimes, timed, withProject } from './measure.js';

const FEATURES = ['a', 'b', 'c'];

async function startTimes(label, project) {
  await timed(() => project.pawl('run', ...agent()));
  const began = new Map(project.events('step-started').map(({ step, at }) => [step, at]));
  const [first, second] = project.events('agent-started').map(({ step, at }) => (at - began.get(step)) / 1000);
  report(
    label,
    `first session starts in ${ms(first)}`,
    `second in ${ms(second)}`,
    `a warm gate takes ${ms(stepTimes(project, 'gate')[1])}`,
  );
}

export function vite() {
  const files = {
    '.gitignore': 'node_modules\n',
    'package.json': JSON.stringify({ type: 'module', dependencies: { vite: '8', react: '19', 'react-dom': '19' } }),
    'index.html': '<script type="module">import "react-dom/client"</script>',
    'init.sh': `set -e
cmp -s package-lock.json node_modules/.installed || { npm ci --no-audit --no-fund; cp package-lock.json node_modules/.installed; }
exec node_modules/.bin/vite --port "$PORT" --strictPort`,
    ...Object.fromEntries(
      FEATURES.map((id) => [`checks/${id}.sh`, `test -f ${id}.txt && curl -sf "$APP_URL" | grep vite/client`]),
    ),
  };
  return withProject({ features: FEATURES, files }, (project) => {
    // This one installs from the real registry, so it needs the machine's way there.
    for (const name of [...PATH_VARIABLES, 'HTTPS_PROXY']) if (process.env[name]) project.env[name] = process.env[name];
    if (existsSync(join(homedir(), '.npmrc'))) copyFileSync(join(homedir(), '.npmrc'), join(project.home, '.npmrc'));
    execFileSync('npm', ['install', '--package-lock-only'], { cwd: project.dir, env: project.env, stdio: 'ignore' });
    project.commit({ 'package-lock.json': project.read('package-lock.json') });
    return startTimes('npm install and a Vite dev server', project);
  });
}

export function files() {
  return withProject({ features: FEATURES, files: checksOf(...FEATURES) }, (project) => {
    project.write(
      Object.fromEntries(
        Array.from({ length: 20_000 }, (_, index) => [
          `src/${index % 200}/${index}.js`,
          `export const n = ${index};\n`.repeat(40),
        ]),
      ),
    );
    project.git('add', 'src');
    project.git('-c', 'gc.autoDetach=false', 'commit', '--quiet', '--message', 'Many files');
    return startTimes('20,000 files', project);
  });
}
