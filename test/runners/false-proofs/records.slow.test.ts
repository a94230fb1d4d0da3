import { expect, test } from 'vitest';
import { agent, checksOf, planOf, project } from '../../support/project.ts';
import { proofOf, when } from './support.ts';

const OTHER = { id: 'b', title: 'Export', acceptance: ['export.txt exists'] };
const EXPORTS =
  when('is initializer', { 'feature_list.json': planOf([{ id: 'a', passes: true }, OTHER]) }) +
  when('is coder', { 'export.txt': '' }) +
  when('is tester', { 'checks/$PAWL_FEATURE.sh': 'test -f export.txt' });

test.each([
  ["a tester's check", {}, 'b'],
  ["the person's check", checksOf('b'), 'b-2'],
])('a new feature that is given the id of a removed one does not pass on %s for that', async (_, files, id) => {
  const p = project({ features: ['a', 'b'], files });
  await p.pawl('run', ...agent());
  p.commit({ 'feature_list.json': planOf([{ id: 'a', passes: true }]) });
  await p.pawl('add', 'export', ...agent(EXPORTS));
  expect(await p.states()).toEqual({ a: 'passing', [id]: 'todo' });
  expect((await p.pawl('run', ...agent(EXPORTS))).status).toBe(0);
  expect(p.sessions().slice(-2)).toEqual([`coder ${id} 1`, `tester ${id} 1`]);
  expect(proofOf(p, id).criteria).toEqual([{ text: 'export.txt exists' }]);
});

test.each([
  ['block', (p) => p.pawl('run', ...agent('is coder b && { touch old-work; exit; }'))],
  ['skip', (p) => p.pawl('skip', 'b')],
])('nor does it inherit a %s', async (_, leave) => {
  const p = project({ features: ['b'] });
  await leave(p);
  p.commit({ 'feature_list.json': planOf([OTHER]) });
  expect(await p.status()).toMatchObject({ features: [{ state: 'todo' }], needsYou: [] });
  expect((await p.pawl('run', '--attempts', '1', ...agent(EXPORTS))).status).toBe(0);
  expect([p.has('export.txt'), p.has('old-work')]).toEqual([true, false]);
});

test('a proof survives a squash and a shallow clone, and a rewording is still noticed there', async () => {
  const p = project({ features: ['a', 'b'] });
  await p.pawl('run', ...agent());
  const before = await p.status();
  p.git('reset', '--soft', 'HEAD~2');
  p.git('commit', '--message', 'Squashed');
  p.git('clone', '--quiet', '--depth=1', `file://${p.dir}`, '../clone');
  p.dir = `${p.root}/clone`;
  expect((await p.status()).features).toEqual(before.features.map((feature) => ({ ...feature, commit: undefined })));

  p.commit({
    'feature_list.json': planOf([
      { id: 'a', passes: true },
      { id: 'b', acceptance: ['new.txt exists'], passes: true },
    ]),
  });
  expect((await p.status()).features).toMatchObject([{ state: 'passing' }, { state: 'todo', reworded: true }]);
  expect(JSON.parse((await p.pawl('verify', '--json')).stdout).verdicts).toMatchObject([
    { status: 'passed' },
    { status: 'skipped' },
  ]);
  expect(
    (
      await p.pawl(
        'run',
        ...agent(when('is coder', { 'new.txt': '' }) + when('is tester', { 'checks/b.sh': 'test -f new.txt' })),
      )
    ).status,
  ).toBe(0);
  expect(p.sessions()).toEqual(['coder b 1', 'tester b 1']);
});

test('what the person marks done is a claim until Pawl has seen its check pass, and verify runs that', async () => {
  const features = ['a', 'b'].map((id) => ({ id, passes: true }));
  const p = project({ features, files: { 'checks/a.sh': 'exit 1', 'checks/b.sh': 'true' } });
  expect(await p.states()).toEqual({ a: 'claimed', b: 'claimed' });
  expect((await p.pawl('verify')).status).toBe(1);
  await p.pawl('run', '--max-iterations', '0', ...agent());
  expect(await p.states()).toEqual({ a: 'todo', b: 'passing' });
  p.commit({ 'feature_list.json': planOf(features) });
  expect(await p.states()).toEqual({ a: 'claimed', b: 'passing' });
});

test('a proof is for one version of the check, and for a feature that has not been reopened since', async () => {
  const p = project({ features: ['a', 'b'] });
  await p.pawl('run', ...agent());
  p.commit({ 'checks/a.sh': 'true\n', 'b.txt': null });
  expect(await p.states()).toEqual({ a: 'claimed', b: 'passing' });
  await p.pawl('run', '--max-iterations', '0', ...agent());
  p.commit({ 'feature_list.json': planOf(['a', 'b'].map((id) => ({ id, passes: true }))) });
  const [a, b] = (await p.status()).features;
  expect([a.state, a.proof, a.criteria, b.state]).toEqual(['passing', undefined, undefined, 'claimed']);
});

test('the views say when the person has committed since, until a run has checked that', async () => {
  const p = project({ features: ['a'] });
  const says = async () => (await p.pawl('status')).stdout.includes('You have committed since');
  await p.pawl('run', ...agent());
  expect(await says()).toBe(false);
  p.commit({ 'readme.txt': 'Hello' });
  expect(await says()).toBe(true);
  await p.pawl('run', ...agent());
  expect([await says(), p.subjects().at(-1)]).toEqual([false, 'By hand']);
});

test('no session can write a proof, and a damaged one is named', async () => {
  const p = project({ features: ['a', 'b'] });
  await p.pawl(
    'run',
    '--max-iterations',
    '1',
    ...agent('mkdir -p .pawl/proofs; echo {} | tee .pawl/proofs/{a,b}.json'),
  );
  expect([proofOf(p, 'a').passed, p.has('.pawl/proofs/b.json')]).toEqual([true, false]);

  p.commit({ '.pawl/proofs/a.json': `\uFEFF${JSON.stringify(proofOf(p, 'a'), null, '\t').replaceAll('\n', '\r\n')}` });
  expect((await p.states()).a).toBe('passing');
  p.commit({ '.pawl/proofs/a.json': '<<<<<<< HEAD' });
  expect(await p.pawl('status')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('.pawl/proofs/a.json is not a proof'),
  });
});

test('work that was begun before a rewording goes back to a coder, at no charge', async () => {
  const p = project({ features: ['a'] });
  await p.pawl('run', '--attempts', '1', ...agent(when('is coder', { 'begun.txt': '' })));
  p.commit({ 'feature_list.json': planOf([{ id: 'a', acceptance: ['a.txt is there'] }]) });
  expect((await p.pawl('run', '--attempts', '1', ...agent())).status).toBe(0);
  expect([p.has('begun.txt'), p.sessions().slice(2)]).toEqual([true, ['coder a 1', 'tester a 1']]);
});
