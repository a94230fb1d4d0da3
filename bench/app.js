// What a user waits for, on a real app.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { agent } from '../test/support/scratch.js';
import { report, s, stepTimes, timed } from './measure.js';
import { codeOf, specOf, withShop } from './shop.js';

const SIZES = (process.env.SIZES ?? '10,50,200').split(',').map(Number);

const writes = (files) =>
  Object.entries(files)
    .map(([path, text]) => `cat > ${path} <<'END'\n${text}\nEND\n`)
    .join('');

/** The first coder of `a` builds nothing that works. `b` depends on `a`. */
const SCRIPT = `is coder a 1 && { touch draft; exit; }
[ "$PAWL_SECOND_LOOK" ] && exit
${['a', 'b'].map((id) => `is coder ${id} && { ${writes(codeOf(id))}exit; }\nis tester ${id} && { ${writes({ [`checks/${id}.spec.ts`]: specOf(id) })}exit; }`).join('\n')}`;

/** npm leaves a cache in each workspace in which it installs. */
function workspacesThatInstalled({ home }) {
  const cache = join(home, '.cache/pawl');
  const paths = readdirSync(cache).flatMap((name) =>
    name === 'trials' ? [] : readdirSync(join(cache, name)).map((slot) => join(cache, name, slot)),
  );
  return paths.filter((path) => existsSync(join(path, 'cache/npm/_cacache'))).length;
}

export async function app() {
  for (const size of SIZES) {
    await withShop({ size, more: ['a', 'b:a'] }, async (project) => {
      await timed(() => project.pawl('run', ...agent(SCRIPT)));
      const events = project.events();
      const after = (from, type) => events.slice(events.indexOf(from)).find((event) => event.type === type);
      const between = (from, to) => (to.at - from.at) / 1000;
      const [start, ...rest] = stepTimes(project, 'audit');
      const [written, proved] = ['check-written', 'proved'].map((type) => after(events[0], type));
      report(
        `${size} checks`,
        `installed in ${workspacesThatInstalled(project)} workspace`,
        `first audit ${s(start)}`,
        `green gate ${s(stepTimes(project, 'gate').at(-1))}`,
        `red to its next session ${s(between(written, after(written, 'agent-started')))}`,
        `proof ${s(stepTimes(project, 'proof').at(-1))}`,
        `proven to the next session ${s(between(proved, after(proved, 'agent-started')))}`,
        `as a new clone ${s(rest.at(-1))}`,
        `${project.events('check-collides', 'check-flaky').length} rerun`,
      );
    });
  }
}

export async function built() {
  for (const isBuilt of [false, true]) {
    await withShop({ size: 45, seed: 102, built: isBuilt }, async (project) => {
      const verify = () => timed(() => project.pawl('verify'));
      const [first, later] = [await verify(), await verify()];
      report(
        `45 checks, on the ${isBuilt ? 'built app' : 'dev server'}`,
        `${s(first)} with the install`,
        `then ${s(later)}`,
      );
    });
  }
}
