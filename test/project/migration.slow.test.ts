import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { agent, project } from '../support/project.ts';

const stored = (name) => readFileSync(new URL(`made-by-0.1.0/${name}`, import.meta.url));

/** What 3fcb03f left of a build with a scripted agent: `git fast-export --all`, and its journal. */
function released({ journal = true } = {}) {
  const p = project();
  mkdirSync(p.dir);
  p.git('init', '--quiet', '--initial-branch=main');
  execFileSync('git', ['fast-import', '--quiet'], { cwd: p.dir, env: p.env, input: stored('repository.txt') });
  p.git('reset', '--hard');
  if (journal) p.write({ '.git/pawl/journal.jsonl': stored('journal.jsonl') });
  return p;
}

const PASSING = ['two', 'repaired', 'renames', 'judged', 'was-there', 'yours', 'marked'];

test('a project of 0.1.0 reads the same before and after its proofs move into the tree, in one commit', async () => {
  const p = released();
  const [tip, before] = [p.git('rev-parse', 'HEAD'), await p.status()];
  expect(await p.states()).toEqual({ ...Object.fromEntries(PASSING.map((id) => [id, 'passing'])), blocked: 'blocked' });
  expect(before.features.slice(0, 5)).toMatchObject([
    { proof: { against: 'before', commit: p.git('rev-list', '--max-parents=0', 'HEAD') } },
    // Its repair had to fail only against a blank app.
    { proof: { against: 'blank' } },
    { proof: { against: 'before' } },
    { judged: ['Looks calm: yes'] },
    { proof: { against: 'blank' } },
  ]);

  const sessions = p.sessions({ reviews: true });
  expect((await p.pawl('run', '--attempts', '1', ...agent(), '--reviews', '2')).status).toBe(1);
  expect(p.git('log', '--format=%s', `${tip}..`)).toBe('chore: move the proofs into the tree');
  expect(p.git('diff', '--name-only', tip).split('\n')).toEqual(
    ['_project', ...PASSING].sort().map((id) => `.pawl/proofs/${id}.json`),
  );
  expect([(await p.status()).features, p.sessions({ reviews: true })]).toEqual([before.features, sessions]);
  expect((await p.pawl('verify')).stdout).toContain('two: Feature two (not split by criterion)');
});

test('its saved attempt goes on, with a check that knows nothing of cases', async () => {
  const p = released();
  const done = p.sessions().length;
  await p.pawl('retry', 'blocked');
  expect((await p.pawl('run', ...agent('is tester && exit'))).status).toBe(0);
  expect([p.sessions().slice(done), p.read('begun.txt')]).toEqual([
    ['coder blocked 1', 'second-look blocked 1'],
    'begun\n',
  ]);
});

test('in a clone, who wrote what is still known, and so is a rewording that came before the upgrade', async () => {
  const p = released({ journal: false });
  p.commit({ 'feature_list.json': p.read('feature_list.json').replace('Two holds', 'Three holds') });
  expect(await p.states()).toMatchObject({ two: 'todo', repaired: 'passing', yours: 'passing', marked: 'claimed' });
  await p.pawl('run', '--max-iterations', '0', ...agent());
  const authors = (id) =>
    JSON.parse(p.read(`.pawl/proofs/${id}.json`)).files.map(({ path, author }) => `${path} ${author}`);
  expect(['_project', 'repaired', 'yours'].flatMap(authors)).toEqual([
    'checks/_project.sh initializer',
    'checks/fixtures.ts initializer',
    'checks/two.expected tester',
    'checks/repaired.sh tester',
    'checks/yours.sh person',
  ]);
  expect(p.has('checks/two.sh')).toBe(false);
});
