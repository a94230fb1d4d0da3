import { expect, test } from 'vitest';
import { RULING, when } from '../runners/false-proofs/support.ts';
import { agent, planOf, project, serve } from '../support/project.ts';

async function counted() {
  const runs = [];
  const port = await serve(({ url }, response) => (runs.push(url.slice(1)), response.end()));
  return { runs, settings: { services: [port] }, says: (word) => `curl -s 127.0.0.1:${port}/${word}` };
}

test.each([
  ['runs none of the checks again', {}, []],
  ['runs them all if the code reads the plan', { 'app.js': "require('./feature_list.json')" }, ['a']],
])('a commit that changes only the plan %s', async (_, more, expected) => {
  const { runs, settings, says } = await counted();
  const files = { 'checks/a.sh': says('a'), 'checks/_project.sh': says('project'), ...more };
  const p = project({ features: [{ id: 'a', passes: true }], files, settings });
  await p.pawl('run', ...agent());
  runs.length = 0;

  p.commit({ 'feature_list.json': p.read('feature_list.json').replace('"Test"', '"Shop"') });
  const grown = planOf([{ id: 'a', passes: true }, 'b']);
  expect((await p.pawl('init', 'add b', ...agent(when('is initializer', { 'feature_list.json': grown })))).status).toBe(
    0,
  );
  expect([...new Set(runs)]).toEqual(['project', ...expected]);
  expect(await p.states()).toEqual({ a: 'passing', b: 'todo' });
});

test('a failure that its coder was shown is not replayed before the ruling', async () => {
  const { runs, settings, says } = await counted();
  const p = project({ features: ['a', 'b:a'], settings });
  const script =
    when('is tester a', { 'checks/a.sh': `${says('a')}; test -f a.txt` }) +
    `is coder b 1 && mv a.txt renamed.txt
    is coder b 2 && { ${says('dispute')}; report dispute 'A new name.'; exit; }
    ${RULING} && ${says('ruling')}\n` +
    when(RULING, { 'checks/a.sh': 'test -f renamed.txt' });
  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  expect(runs.slice(runs.indexOf('dispute'))).toEqual(['dispute', 'ruling']);
});

test.each([
  ['only the check that was looked at is run again', '', []],
  ['so is the rest, if one of them names that check', '# See b.sh', ['a']],
])('after a second look, %s', async (_, remark, others) => {
  const { runs, settings, says } = await counted();
  const files = { 'checks/a.sh': `${says('a')} ${remark}` };
  const p = project({ features: [{ id: 'a', passes: true }, 'b'], files, settings });
  const script = `is coder b 1 && { touch draft; exit; }
    [ "$PAWL_SECOND_LOOK" ] && { ${says('look')}; echo 'test -s b.txt' >> checks/b.sh; exit; }`;
  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  expect(p.read('checks/b.sh')).toContain('test -s');
  // The last run is the audit before Done.
  expect(runs.slice(runs.indexOf('look') - 1)).toEqual(['a', 'look', ...others, 'a']);
});

const claims = (count) => Array.from({ length: count }, (_, index) => ({ id: `c${index}`, passes: true }));
const built = (count) => Object.fromEntries(claims(count).map(({ id }) => [`${id}.txt`, '']));

test('one tester proves five claims, which may share a helper, and a false one is still reopened', async () => {
  const p = project({ features: claims(7), files: built(6) });
  const script = `is tester && { mkdir -p checks; echo 'has() { test -f $1.txt; }' > checks/$PAWL_FEATURE.helpers.sh
    for id in $PAWL_FEATURE $PAWL_ALSO; do echo ". checks/$PAWL_FEATURE.helpers.sh; has $id" > checks/$id.sh; done; exit; }`;
  const { status, text } = await p.pawl('run', ...agent(`[ "$PAWL_SECOND_LOOK" ] && exit; ${script}`));
  expect(status, text).toBe(0);
  expect(p.sessions()).toEqual(['tester c0 1', 'tester c5 1', 'coder c6 1', 'second-look c6 1']);
  expect(p.prompts()[0]).toContain('Write checks/c4.spec.ts, or checks/c4.sh.');
});

test('a tester that ignores the further claims costs them nothing', async () => {
  const p = project({ features: claims(3), files: built(3) });
  expect((await p.pawl('run', ...agent())).status).toBe(0);
  expect([p.sessions(), p.setbacks()]).toEqual([['tester c0 1', 'tester c1 1', 'tester c2 1'], []]);
});
