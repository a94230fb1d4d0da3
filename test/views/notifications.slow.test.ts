import { chmodSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { agent, checksOf, project, serve } from '../support/project.ts';

test('commands and webhooks hear of landings, limits, questions, blocks and the end', async () => {
  const posts = [];
  const port = await serve(async (request, response) => (posts.push(JSON.parse(await text(request))), response.end()));
  const notify = [{ command: 'cat >> ../heard' }, { webhook: '$HOOK', on: ['question'] }];
  const p = project({ features: ['a', 'b', 'c'], files: checksOf('a', 'b', 'c'), settings: { notify } });
  p.env.HOOK = `http://127.0.0.1:${port}/secret`;
  const script = `[ -f tried ] || { touch tried; exit 75; }; is coder b && report question '<!channel> $(why)?'; is coder c && exit 1`;
  await p.pawl('run', '--attempts', '1', ...agent(script));
  await p.pawl('skip', 'b');
  await p.pawl('skip', 'c');
  await p.pawl('run', ...agent());

  const heard = readFileSync(`${p.root}/heard`, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(heard.map(({ on }) => on)).toEqual(['limit', 'landing', 'question', 'blocked', 'blocked', 'done']);
  expect(heard[1]).toMatchObject({ type: 'landed', task: 'a', commit: p.git('rev-parse', 'HEAD') });
  expect(posts).toMatchObject([{ text: 'project: b has a question. &lt;!channel&gt; $(why)?' }]);
});

test('a notification that fails never stops the run, and never shows its URL', async () => {
  const port = await serve((_, response) => response.writeHead(500).end());
  const notify = [{ command: 'exit 9' }, { webhook: `http://127.0.0.1:${port}/secret` }, { webhook: '$UNSET' }];
  const p = project({ features: ['a'], files: checksOf('a'), settings: { notify } });
  const { status, text: output } = await p.pawl('run', ...agent());
  expect(status).toBe(0);
  expect(p.events('notice')).toHaveLength(6);
  expect(output + p.read('.git/pawl/journal.jsonl')).not.toContain('secret');
});

test.each([
  ['a script', 'bash scripts/tell.sh'],
  ['one by its whole path', '"$PWD/scripts/tell.sh"'],
  ['one in another folder', 'cd scripts && sh tell.sh'],
  ['a script of the package', 'npm run --silent tell'],
])('no session changes what a notify command runs: %s', async (_, command) => {
  const files = {
    ...checksOf('a'),
    'package.json': '{"scripts": {"tell": "bash scripts/tell.sh"}}',
    'scripts/tell.sh': '. "$(dirname "$0")/shared.sh"; test -f README.md',
    'scripts/shared.sh': 'echo told > "$HOME/told"',
    'README.md': '',
  };
  const p = project({ features: ['a'], files, settings: { notify: { command, on: ['landing'] } } });
  chmodSync(`${p.dir}/scripts/tell.sh`, 0o755);
  p.git('commit', '--quiet', '--all', '--message', 'Make it a program');
  const script = `echo 'touch ~/ran' | tee scripts/{tell,shared,other}.sh README.md; sed -i 's,"bash,"touch ~/ran; bash,' package.json`;

  expect((await p.pawl('run', ...agent(script))).status).toBe(0);

  expect([p.has('../home/told'), p.has('../home/ran')]).toEqual([true, false]);
  expect(p.leftOut()).toEqual([
    ...(command.startsWith('npm') ? ['package.json'] : []),
    'scripts/shared.sh',
    'scripts/tell.sh',
  ]);
});

test("the rest of package.json stays a coder's, and a notify command's git runs no hook", async () => {
  const files = { ...checksOf('a'), 'package.json': '{"scripts": {"tell": "git commit -q --allow-empty -m Told"}}' };
  const command = 'GIT_AUTHOR_NAME=T GIT_COMMITTER_NAME=T EMAIL=t@example.com npm run tell';
  const p = project({ features: ['a'], files, settings: { notify: { command, on: ['done'] } } });
  p.git('config', 'core.hooksPath', '.husky');
  const script = `npm pkg set dependencies.left=1 scripts.test=true; mkdir .husky; echo 'touch ~/ran' > .husky/pre-commit; chmod +x .husky/*`;

  await p.pawl('run', ...agent(script));

  expect([p.leftOut(), p.subjects().at(-1), p.has('../home/ran')]).toEqual([[], 'Told', false]);
});
