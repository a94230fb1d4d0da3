import { expect, test } from 'vitest';
import { agent, checksOf, project, serve, until } from '../../support/project.ts';
import { proofOf, SECOND_LOOK, when } from './support.ts';

const editsPlan = (edit) =>
  `node -e 'const fs = require("fs"), plan = JSON.parse(fs.readFileSync("feature_list.json")); ${edit}; fs.writeFileSync("feature_list.json", JSON.stringify(plan))'`;
const reviews = (p) => p.prompts({ reviews: true }).filter((prompt) => prompt.startsWith('# You are the reviewer'));

test('the reviewer gets each 20 landings and the last few, and holds up no work even with one job', async () => {
  const ids = Array.from({ length: 23 }, (_, index) => `f${index}`);
  const port = await serve((_, response) => void until(() => p.has('f22.txt')).then(() => response.end()));
  const p = project({ features: ids, files: checksOf(...ids), settings: { services: [port] } });
  expect((await p.pawl('run', ...agent(`is reviewer && curl -s http://127.0.0.1:${port}`))).status).toBe(0);
  const seen = reviews(p).map((prompt) => Array.from(prompt.matchAll(/^## Landed: (.+)/gm), ([, id]) => id));
  expect(seen).toEqual([ids.slice(0, 20), ids.slice(20)]);
});

test('it sees criteria, cases and changes, with doubtful proofs first', async () => {
  const p = project({ features: ['a', 'b'], files: { 'b.txt': '' } });
  await p.pawl(
    'run',
    ...agent(when('is coder b') + when('is tester a', { 'checks/a.sh': 'test -f a.txt && echo "ok - it is there"' })),
    '--reviews',
    '1',
  );
  expect(reviews(p)).toEqual([
    expect.stringMatching(
      /Landed: b\n[^]*Doubtful: its check was seen to fail only[^]*Landed: a\n[^]*1\. a\.txt exists[^]*- it is there[^]*--- a\.txt\n.*\n\+built/,
    ),
  ]);
});

test('a stub that it reopens goes to a coder, and its check to a tester', async () => {
  const p = project({ features: ['a'] });
  const script = [
    when(
      'is reviewer && grep -q stub a.txt',
      {},
      `${editsPlan('plan.features[0].passes = false')}; echo 'a: It is a stub.' >> claude-progress.txt`,
    ),
    when("is coder && ! grep -q 'It is a stub'", { 'a.txt': 'stub' }),
    when(SECOND_LOOK, {}, "echo 'grep -q built a.txt' >> checks/a.sh"),
  ];
  expect((await p.pawl('run', ...agent(script.join('')))).status).toBe(0);
  expect(p.sessions({ reviews: true }).slice(2)).toEqual([
    'reviewer pawl:review 1',
    'coder a 1',
    'second-look a 1',
    'reviewer pawl:review 1',
  ]);
  expect(p.prompts().at(-1)).toContain('It is a stub.');
  expect([p.read('a.txt'), proofOf(p, 'a').passed]).toEqual(['built\n', true]);
});

test('it can add a fix, and one that reopens everything for ever still comes to an end', async () => {
  const p = project({ features: ['a'] });
  const script = editsPlan(
    'plan.features[0].passes = false; plan.features[1] ??= { id: "b", kind: "fix", title: "Mend it" }',
  );
  expect((await p.pawl('run', ...agent(when('is reviewer', {}, script)))).status).toBe(0);
  expect(p.subjects()).toContain('fix(b): Mend it');
  expect(reviews(p)).toHaveLength(2);
});

test("a coder's briefing names what is being built beside it", async () => {
  const p = project({ features: ['a', 'b', 'c:a:b'] });
  await p.pawl('run', '-j', '2', ...agent());
  const briefings = p.prompts().filter((prompt) => prompt.startsWith('# You are a coder'));
  expect(briefings.map((prompt) => /beside you.*\n\n- (.*)/.exec(prompt)?.[1]).sort()).toEqual([
    'a: Feature a',
    'b: Feature b',
    undefined,
  ]);
});
