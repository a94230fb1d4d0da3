import { expect, test } from 'vitest';
import { agent, checksOf, project, serve } from '../support/project.ts';

/** A project whose init.sh tells the test what it does, with `say WORD`. */
async function talking(features, files) {
  const said = [];
  const port = await serve(({ url }, response) => (said.push(url.slice(1)), response.end()));
  const init = `set -e; say() { curl -s 127.0.0.1:${port}/$1; }\n${files['init.sh']}`;
  const all = { '.gitignore': 'node_modules\ntarget\n', 'yarn.lock': 'one', ...files, 'init.sh': init };
  return { said, p: project({ features, files: all, settings: { services: [port] } }) };
}

/** Like pnpm, it writes its own place into what it installs. */
const INSTALLS = `cmp -s yarn.lock node_modules/.stamp || {
  say "$(cat yarn.lock)"; mkdir -p node_modules; cp yarn.lock node_modules/.stamp
  echo "test -f $PWD/node_modules/link" > node_modules/run; ln -sf "$PWD/yarn.lock" node_modules/link
}
bash node_modules/run`;

test('a lockfile is installed once in a run, besides by the session that changed it', async () => {
  const { p, said } = await talking(['a', 'b:a', 'c:a', 'd:b:c', 'e:d', 'f:d'], { 'init.sh': INSTALLS });
  const { status, text } = await p.pawl(
    'run',
    '-j',
    '2',
    ...agent('is coder d && { printf two > yarn.lock; bash init.sh; }'),
  );
  expect(status, text).toBe(0);
  expect(said).toEqual(['one', 'two', 'two']);
});

test('what a session or a rejected candidate does to its copy reaches no gate', async () => {
  const init = `${INSTALLS}; [ ! -f helps ] || echo '# built' >> node_modules/run`;
  const files = { 'init.sh': init, 'checks/a.sh': 'false', 'checks/b.sh': 'grep -q built node_modules/run' };
  const { p } = await talking(['a', 'b'], files);
  await p.pawl('run', '--attempts', '1', ...agent(`is coder a && touch helps; echo '# built' >> node_modules/run`));
  expect(await p.states()).toMatchObject({ a: 'blocked', b: 'blocked' });
});

test("a gate builds from the last landed build's cache, and never from a rejected one's, or from its output", async () => {
  const builds = `mkdir -p target/debug/deps; [[ $PAWL_JOB = *gate* ]] || exit 0
    say "$(echo ?.txt | tr -dc abc):$(ls target/debug/deps | tr -dc abc):$(ls target/debug | grep -x app || true)"
    for id in a b c; do [ ! -f $id.txt ] || touch target/debug/deps/$id; done; touch target/debug/app`;
  const { p, said } = await talking(['a', 'b', 'c'], {
    'init.sh': builds,
    ...checksOf('a', 'c'),
    'checks/b.sh': 'false',
  });
  await p.pawl('run', '--attempts', '1', ...agent());
  expect(['a:', 'ab:', 'ac:'].map((tree) => said.find((word) => word.startsWith(tree)))).toEqual([
    'a::',
    'ab:a:',
    'ac:a:',
  ]);
});

test("a gate gets the key of Next.js's compiler cache, and none of the data that it cached", async () => {
  const builds = `[[ $PAWL_JOB = *gate* ]] || exit 0
    say "$(echo ?.txt | tr -dc abc):$(cat .next/cache/.rscinfo):$(ls .next/cache | tr -dc a-z)"
    mkdir -p .next/cache/{webpack,images}; touch .next/cache/{webpack,images}/one
    echo ?.txt | tr -dc abc > .next/cache/.rscinfo`;
  const files = { 'init.sh': builds, ...checksOf('a', 'c'), 'checks/b.sh': 'false' };
  const { p, said } = await talking(['a', 'b', 'c'], files);
  await p.pawl('run', '--attempts', '1', ...agent());
  expect(said.find((word) => word.startsWith('ac:'))).toBe('ac:a:webpack');
});

test('a job says whether it is installing, starting or checking', async () => {
  const init = '(exec -a "npm ci" bash -c "sleep 1; true"); sleep 1';
  const p = project({ features: ['a'], files: { 'init.sh': init } });
  await p.pawl('run', '--max-iterations', '0', ...agent());
  const texts = p.events('activity').map(({ text }) => text);
  expect(texts.slice(texts.indexOf('installing'))).toEqual(['installing', 'starting the app', 'checking']);
});
