import { expect, test } from 'vitest';
import { agent, checksOf, project } from '../support/project.ts';

/** A project whose `vendor/lib` is a submodule, which has `inner` as one of its own. */
function withSubmodule(contents) {
  const [inner, library] = ['deep', 'pinned'].map((text) => project({ files: { 'lib.txt': `${text}\n` } }));
  const p = project(contents);
  const submodule = (to, ...args) => to.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', ...args);
  for (const [to, from, path] of [
    [library, inner, 'inner'],
    [p, library, 'vendor/lib'],
  ]) {
    submodule(to, 'add', from.dir, path);
    to.git('commit', '--quiet', '--message', 'Add a submodule');
  }
  submodule(p, 'update', '--init', '--recursive');
  return Object.assign(p, { submodule: (...args) => submodule(p, ...args) });
}

const NEEDS_IT = 'git submodule update --init && grep pinned vendor/lib/lib.txt && grep deep vendor/lib/inner/lib.txt';

test("a submodule is there at its commit, whatever the person's copy has checked out", async () => {
  const p = withSubmodule({ features: ['a'], files: { 'init.sh': NEEDS_IT } });
  p.write({ 'vendor/lib/lib.txt': 'half-finished edit\n' });

  const { status, text } = await p.pawl('run', '--attempts', '1', ...agent('git status --short'));

  expect(status, text).toBe(0);
  expect([p.outputs(), p.leftOut(), p.read('vendor/lib/lib.txt')]).toEqual([['', ''], [], 'half-finished edit\n']);
});

test.each([
  ['writes in it', 'echo new | tee vendor/lib/lib.txt > vendor/lib/x.txt', ['vendor/lib/x.txt', 'vendor/lib/lib.txt']],
  ['removes it', 'git rm -qf vendor/lib', ['vendor/lib', '.gitmodules']],
  ['puts a file above it', 'rm -rf vendor; touch vendor', ['vendor/lib']],
  ['puts a link in its place', 'rm -rf vendor/lib; ln -s ../checks vendor/lib', ['vendor/lib']],
])('the pointer stays when a coder %s, and what is dropped is named', async (_, script, named) => {
  const p = withSubmodule({ features: ['a', 'b'], files: { ...checksOf('a', 'b'), 'init.sh': NEEDS_IT } });
  const pointer = p.git('ls-tree', 'HEAD', 'vendor/lib');

  const { status, text } = await p.pawl('run', '--attempts', '1', ...agent(`is coder a && { ${script}; }`));

  expect(status, text).toBe(0);
  expect([p.git('ls-tree', 'HEAD', 'vendor/lib'), p.git('status', '--porcelain')]).toEqual([pointer, '']);
  expect([...new Set(p.leftOut())]).toEqual(named);
  expect(p.prompts()[1]).toMatch(/vendor\/lib.*submodule/);
  expect(p.prompts()[1]).not.toContain('It does not start');
});

test('one that the person has not checked out stays empty, and keeps its pointer when a coder fills it', async () => {
  const p = withSubmodule({ features: ['a'], files: checksOf('a') });
  p.submodule('deinit', '--all');
  expect((await p.pawl('run', ...agent('git init -q vendor/lib; echo x > vendor/lib/x.txt'))).status).toBe(0);
  expect([p.git('ls-tree', 'HEAD', 'vendor/lib'), p.leftOut()]).toEqual([
    expect.stringMatching(/^160000/),
    ['vendor/lib/x.txt'],
  ]);
});

test('if init.sh needs that one, the message says how to get it', async () => {
  const p = withSubmodule({ features: ['a'], files: { ...checksOf('a'), 'init.sh': 'cat vendor/lib/lib.txt' } });
  p.submodule('deinit', '--all');
  const { status, stderr } = await p.pawl('run', ...agent());
  expect(status).toBe(2);
  p.submodule(.../type: git submodule (.*)/.exec(stderr)[1].split(' '));
  expect((await p.pawl('run', ...agent())).status).toBe(0);
});
