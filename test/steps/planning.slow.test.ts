import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agent, planOf, project } from '../support/project.ts';
import { writes } from '../support/web.ts';

const plans = (features) => writes('feature_list.json', planOf(features));
const initializer = (features = ['a', 'b:a']) => `if is initializer; then\n${plans(features)}echo true > init.sh\nfi`;

test('a brief becomes a plan in one first commit, and then an app', async () => {
  const p = project();
  expect((await p.pawl('init', 'A $(tool) "quoted"', ...agent(initializer()))).status).toBe(0);
  expect(p.subjects()).toEqual(['chore: plan the project']);
  expect(p.git('ls-files').split('\n')).toEqual([
    'app_spec.txt',
    'claude-progress.txt',
    'feature_list.json',
    'init.sh',
  ]);
  expect(p.read('app_spec.txt')).toBe('A $(tool) "quoted"\n');
  expect(p.events('planned')).toMatchObject([{ total: 2, depth: 2, width: 1 }]);

  expect((await p.pawl('run', 'A $(tool) "quoted"', ...agent(), '--reviews', '1')).status).toBe(0);
  expect(p.sessions({ reviews: true }).slice(1)).toEqual([
    'coder a 1',
    'tester a 1',
    'coder b 1',
    'tester b 1',
    'reviewer pawl:review 1',
  ]);
  expect(p.git('show', '--name-only', '--format=').split('\n')).toEqual([
    '.pawl/proofs/b.json',
    'b.txt',
    'checks/b.sh',
    'claude-progress.txt',
    'feature_list.json',
  ]);
  expect(p.read('claude-progress.txt')).toContain('## b: Feature b\nBuilt b.\n');
  expect(p.git('status', '--porcelain')).toBe('');
  expect(p.events('notice')).toEqual([]);

  const sessions = p.sessions();
  expect((await p.pawl('run', '--max-iterations', '0', ...agent())).status).toBe(0);
  expect(p.sessions()).toEqual(sessions);
});

test('a brief and settings that are in the folder go into the first commit, byte for byte', async () => {
  const p = project();
  const files = {
    'app_spec.txt': '\uFEFFA tool\r\n',
    'pawl.json': '\uFEFF{"attempts": 2, // fewer\r\n}',
    '.pawl/initializer.md': 'Use tabs.',
  };
  p.write(files);
  expect((await p.pawl('init', ...agent(initializer()))).status).toBe(0);
  for (const [path, text] of Object.entries(files)) expect(p.read(path)).toBe(text);
  expect(p.git('status', '--porcelain')).toBe('');
  expect(p.prompts()[0]).toContain('Use tabs.');
});

test('what is wrong with a plan goes back to the initializer', async () => {
  const p = project();
  const script = `
if is initializer '' 1; then\n${plans(['a:b', 'b:a'])}echo 'echo no database; exit 3' > init.sh\nfi
if is initializer '' 2; then\n${plans([{ id: 'a', passes: true }])}fi
if is initializer '' 3; then\n${plans(['a'])}fi
is initializer '' 4 && echo true > init.sh`;
  writeFileSync(join(p.root, 'brief.txt'), 'A tool');
  expect((await p.pawl('init', '--brief', 'brief.txt', '--attempts', '4', ...agent(script))).status).toBe(0);
  const [, second, third, fourth] = p.prompts();
  expect(second).toMatch(/cycle|circle/i);
  expect(third).toContain('must start with "passes": false');
  expect(fourth).toContain('no database');
  expect(p.subjects()).toHaveLength(1);
});

test('an initializer that plans nothing ends in status 2, with no commit', async () => {
  const p = project();
  const { status, text } = await p.pawl('run', 'A tool', '--attempts', '1', ...agent());
  expect(status).toBe(2);
  expect(text).toContain('No feature was added');
  expect(p.git('branch')).toBe('');
});

test('a brief that cannot be cut into features stops the run until the person answers', async () => {
  const p = project();
  const args = agent(
    `grep -q 'A: A poem generator' || { report question 'No user can try this.'; exit; }\n${initializer(['a'])}`,
  );
  const { status, text } = await p.pawl('init', 'Find the meaning of life', ...args);
  expect(status).toBe(2);
  expect(text).toContain('No user can try this.');
  expect((await p.status()).needsYou).toMatchObject([{ id: 'plan', kind: 'question' }]);

  expect((await p.pawl('answer', 'plan', 'A poem generator')).status).toBe(0);
  expect((await p.pawl('init', ...args)).status).toBe(0);
});

test('in a repository with code and no plan, the new work is planned around what is there', async () => {
  const p = project({ files: { 'old.js': 'old', 'CLAUDE.md': 'Never use semicolons.' } });
  p.write({ 'old.js': 'edited, and not committed' });
  expect((await p.pawl('run', 'add X', ...agent(`is initializer && cat old.js\n${initializer(['x'])}`))).status).toBe(
    0,
  );
  expect(p.subjects()).toEqual(['By hand', 'chore: plan the project', 'feat(x): Feature x']);
  expect(p.outputs()[0]).toBe('old');
  expect(p.read('old.js')).toBe('edited, and not committed');
  for (const prompt of p.prompts()) expect(prompt).toContain('Never use semicolons.');
});

test('pawl add appends features, and nothing else of what the initializer wrote to the plan', async () => {
  const p = project({ features: ['a'] });
  const script = initializer([{ id: 'a', title: 'Changed', passes: true }, 'b:a']);
  expect((await p.pawl('add', 'also', 'b', ...agent(script))).status).toBe(0);
  expect((await p.status()).features).toMatchObject([
    { title: 'Feature a', state: 'todo' },
    { id: 'b', waitsFor: ['a'] },
  ]);
  expect(p.prompts()).toEqual([expect.stringContaining('also b')]);
});

test('the reviewer appends what the plan missed, for at most two rounds, and changes no code', async () => {
  const p = project({ features: ['a'], files: { 'app_spec.txt': 'A tool' } });
  const script = `is reviewer && touch sneaked.txt && node -e '
    const fs = require("fs"), plan = JSON.parse(fs.readFileSync("feature_list.json"));
    plan.features.push({ id: "missed" + plan.features.length, title: "Missed" });
    fs.writeFileSync("feature_list.json", JSON.stringify(plan))'`;
  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  expect(await p.states()).toEqual({ a: 'passing', missed1: 'passing', missed2: 'passing' });
  expect(p.has('sneaked.txt')).toBe(false);
});

test('the tidier runs every N landings, and lands only if every check still passes', async () => {
  const p = project({ features: ['a', 'b'] });
  const script = 'if is tidier; then [ -f b.txt ] && rm a.txt; echo tidy >> tidy.txt; fi';
  expect((await p.pawl('run', '--tidy-every', '1', ...agent(script))).status).toBe(0);
  expect(p.subjects().slice(1)).toEqual(['feat(a): Feature a', 'refactor: tidy the code', 'feat(b): Feature b']);
  expect(p.events('dropped')[0]).toMatchObject({ task: 'pawl:tidy', text: expect.stringContaining('checks/a.sh') });
});

test('an empty folder inside another repository gets a repository of its own', async () => {
  const outer = project({ files: { 'readme.txt': 'outer' } });
  const inner = join(outer.dir, 'new');
  mkdirSync(inner);
  expect((await outer.pawl('init', 'A tool', '-C', inner, ...agent(initializer()))).status).toBe(0);
  expect(outer.subjects()).toEqual(['By hand']);
  expect(outer.git('-C', inner, 'log', '--format=%s')).toBe('chore: plan the project');
});
