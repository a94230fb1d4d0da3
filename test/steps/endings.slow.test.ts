import { expect, test } from 'vitest';
import { agent, checksOf, project } from '../support/project.ts';

test('with one job, priority decides, and each session starts from the last landing', async () => {
  const features = [
    { id: 'late', priority: 9 },
    { id: 'top', priority: 0, depends_on: ['base'] },
    { id: 'base', priority: 5 },
  ];
  const p = project({ features, files: checksOf('late', 'top', 'base') });
  await p.pawl('run', ...agent('echo *.txt'));
  expect(p.sessions()).toEqual(['coder base 1', 'coder top 1', 'coder late 1']);
  expect(p.outputs().at(-1)).toBe('base.txt claude-progress.txt top.txt\n');
});

test('a feature whose check passes already needs no session', async () => {
  const p = project({ features: ['a'], files: { ...checksOf('a'), 'a.txt': '' } });
  expect((await p.pawl('run', ...agent())).status).toBe(0);
  expect(p.sessions()).toEqual([]);
  expect(await p.states()).toEqual({ a: 'passing' });
});

test('a retry starts from the failed work, the last attempt starts clean, and the others go on', async () => {
  const p = project({
    features: ['a', 'b:a', 'c'],
    files: { ...checksOf('b', 'c'), 'checks/a.sh': 'echo wanted 3, got 2; false' },
  });
  expect((await p.pawl('run', ...agent('is coder a && { echo try*; touch try$PAWL_ATTEMPT; }'))).status).toBe(1);
  expect(p.outputs().slice(0, 3)).toEqual(['try*\n', 'try1\n', 'try*\n']);
  expect(p.prompts()[1]).toContain('wanted 3, got 2');
  expect(await p.states()).toEqual({ a: 'blocked', b: 'todo', c: 'passing' });
  expect(p.git('for-each-ref', 'refs/pawl/attempts/a').split('\n')).toHaveLength(3);

  await p.pawl('run', '--attempts', '4', ...agent());
  expect(p.sessions().slice(4)).toEqual(['coder a 4']);
});

test('unfinished work is carried on, free three times if the tree changed', async () => {
  const p = project({ features: ['a'], files: checksOf('a') });
  const script = `echo step >> steps; [ $(wc -l < steps) -lt 5 ] && { echo "Note $(wc -l < steps)" >> claude-progress.txt; report unfinished 'The form is left.'; exit; }`;
  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  expect(p.sessions()).toEqual(['coder a 1', 'coder a 1', 'coder a 1', 'coder a 1', 'coder a 2']);
  expect(p.prompts()[1]).toContain('The form is left.');
  expect(p.read('claude-progress.txt')).toBe('## a: Feature a\nNote 1\nNote 2\nNote 3\nNote 4\nBuilt a.\n');
});

test('unfinished with nothing changed costs an attempt', async () => {
  const p = project({ features: ['a'] });
  expect((await p.pawl('run', '--attempts', '2', ...agent('report unfinished Thinking.; exit'))).status).toBe(1);
  expect(p.sessions()).toEqual(['coder a 1', 'coder a 2']);
});

test('a coder can only append to the notes, and cannot change settings, the brief or protected files', async () => {
  const files = {
    'claude-progress.txt': 'Old note\n',
    'app_spec.txt': 'Brief',
    'legal/terms.txt': 'Terms',
    ...checksOf('a'),
  };
  const p = project({ features: ['a'], files, settings: { protect: ['legal/*.txt'], reviews: 0 } });
  const script =
    'echo New > claude-progress.txt; echo {} > pawl.json; rm -r app_spec.txt legal checks; touch legal checks prd.json; mkdir .pawl; touch .pawl/tester.md';
  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  expect(p.git('show', '--name-only', '--format=').split('\n')).toEqual([
    '.pawl/proofs/a.json',
    'a.txt',
    'claude-progress.txt',
    'feature_list.json',
  ]);
  expect(p.read('claude-progress.txt')).toBe('Old note\n\n## a: Feature a\nNew\nBuilt a.\n');
});

test('the tree lands as it is: odd names, modes, links, and a repository that a generator left inside', async () => {
  const p = project({ features: ['a'], files: { ...checksOf('a'), 'was-file': '', 'was-folder/x': '' } });
  const script = `rm -r was-*; mkdir was-file; touch was-file/x was-folder $'new\\nline "q"' run.sh; chmod +x run.sh; ln -s run.sh link
git init -q web; echo app > web/app.js; mkdir node_modules; touch node_modules/dep.js`;
  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  const tree = p.git('ls-tree', '-r', '--format=%(objectmode) %(path)', 'HEAD').split('\n');
  expect(tree).toEqual(
    expect.arrayContaining([
      '120000 link',
      '100755 run.sh',
      '100644 web/app.js',
      '100644 was-file/x',
      '100644 was-folder',
    ]),
  );
  expect([p.has('new\nline "q"'), p.has('node_modules')]).toEqual([true, false]);
});

test('a silent agent is idle, and one that computes in silence is not', async () => {
  const p = project({ features: ['a'], files: checksOf('a') });
  const script = 'is coder a 1 && sleep 600; is coder a 2 && timeout 3 sha256sum /dev/zero';
  expect((await p.pawl('run', '--idle-timeout', '1s', ...agent(script))).status).toBe(0);
  expect(p.events('turned-back')).toMatchObject([{ setback: { summary: 'The agent did nothing for 1s.' } }]);
});

test('features blocked in a row by the same failure stop the run, and the next run tries them again', async () => {
  const p = project({ features: ['f1', 'f2', 'f3', 'f4'], files: checksOf('f1', 'f2', 'f3', 'f4') });
  const { status, stderr } = await p.pawl(
    'run',
    '--attempts',
    '1',
    ...agent('echo "$PAWL_FEATURE: cannot start in a nested session" >&2; exit 1'),
  );
  expect(status).toBe(2);
  expect(stderr).toContain('cannot start in a nested session');
  expect(p.sessions()).toHaveLength(3);
  expect((await p.pawl('run', '--attempts', '1', ...agent())).status).toBe(0);
});

test('talk of rate limits in the output is no limit', async () => {
  const p = project({ features: ['a'], files: checksOf('a') });
  expect(
    (await p.pawl('run', ...agent('echo "added ratelimit; 429 usage limit reached; invalid API key"'))).status,
  ).toBe(0);
  expect(p.events('waiting')).toEqual([]);
});

test('a prompt of 150 KB arrives whole, and an agent need not read it', async () => {
  const p = project({ features: [{ id: 'a', description: 'x'.repeat(150_000) }] });
  expect((await p.pawl('run', ...agent('is coder && wc -c'))).status).toBe(0);
  expect(Number(p.outputs()[0])).toBeGreaterThan(150_000);
});

test('a guide of a usual length is not cut', async () => {
  const p = project({ features: ['a'], files: { 'AGENTS.md': `${'Be brief. '.repeat(500)}The last rule.` } });
  await p.pawl('run', ...agent());
  expect(p.prompts()).toEqual([expect.stringContaining('The last rule.'), expect.stringContaining('The last rule.')]);
});

test('the prompt stays under 10 KB for 1,000 features and 300 KB of notes', async () => {
  const others = Array.from({ length: 999 }, (_, index) => ({ id: `f${index}`, passes: true }));
  const notes = others.map(({ id }) => `## ${id}: Feature ${id}\n${`Note on ${id}. `.repeat(22)}\n`).join('\n');
  const files = {
    'claude-progress.txt': notes,
    'AGENTS.md': 'Be brief. '.repeat(2000),
    'checks/a.sh': 'seq 100000; false',
  };
  const p = project({ features: [...others, { id: 'a', depends_on: ['f7', 'f8'] }], files });
  await p.pawl('run', '--trust-claims', '--max-iterations', '2', ...agent());
  expect(notes.length).toBeGreaterThan(300_000);
  expect(p.prompts()[1]).toContain('of 1000 features');
  expect(p.prompts()[1]).toContain('Note on f7.');
  for (const prompt of p.prompts()) expect(Buffer.byteLength(prompt)).toBeLessThan(10_000);
});
