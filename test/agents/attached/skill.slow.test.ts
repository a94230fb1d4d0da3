import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { query } from '@anthropic-ai/claude-agent-sdk';
import { expect, onTestFinished, test } from 'vitest';
import { scriptModel, shell, use } from '../../support/model.ts';
import { CLI, planOf, project, until } from '../../support/project.ts';

const SKILL = '.claude/skills/pawl/SKILL.md';

test('pawl skill writes the skill for Claude Code and for others, and keeps one that was edited', async () => {
  const p = project({ features: ['a'] });
  Object.assign(p.env, { PATH: p.home, XDG_CACHE_HOME: join(p.dir, 'cache') });
  expect((await p.pawl('skill')).stdout).toMatch(/npm link.*--add-dir \S*cache\/pawl\n/s);
  expect(p.has('cache/pawl')).toBe(true);
  expect(p.read(SKILL)).toMatch(/^---\nname: pawl\ndescription: /);
  expect(p.read('.agents/skills/pawl/SKILL.md')).toBe(p.read(SKILL));
  expect((await p.pawl('skill')).status).toBe(0);

  p.write({ [SKILL]: `${p.read(SKILL)}\nUse one job.\n` });
  expect([(await p.pawl('skill')).status, p.read(SKILL)]).toEqual([2, expect.stringContaining('Use one job.')]);
  await Promise.all([p.pawl('skill', '--force'), p.pawl('skill', '--global')]);
  expect(readFileSync(join(p.home, SKILL), 'utf8')).toBe(p.read(SKILL));
});

/** What each role writes with Claude's own tool. */
const FILES = {
  initializer: { 'feature_list.json': planOf(['a']), 'init.sh': 'true' },
  coder: { 'a.txt': 'built' },
  tester: { 'checks/a.sh': 'test -f a.txt' },
  reviewer: {},
};

function subagent({ body, results: [prompt] }) {
  const [, session] = /pawl prompt (\w+-[0-9a-f]{6})/.exec(body);
  if (!prompt) return [shell(`pawl prompt ${session}`)];
  const [, workspace] = /Your workspace is (.+)/.exec(prompt);
  const writes = Object.entries(FILES[session.split('-')[0]]).map(([path, content]) =>
    use('Write', { file_path: join(workspace, path), content }),
  );
  return [undefined, ...writes, shell(`pawl exec ${session} -- git status --short`), shell(`pawl done ${session}`)];
}

function mainAgent({ results }) {
  const last = results.at(-1) ?? '';
  const step = () => {
    if (results.length === 0) return use('Skill', { skill: 'pawl' });
    if (results.length === 1) return shell("pawl run --agent attached --detach -j 3 'A tool'");
    if (last.startsWith('Task: '))
      return use('Agent', { description: 'Session', prompt: last.slice(6), run_in_background: false });
    return last.startsWith('Done') ? { text: last } : shell('pawl next --for-subagent');
  };
  return { [results.length]: step() };
}

test('from one sentence, the real Claude loads the skill, and its subagents build a new project', async () => {
  const p = project();
  await p.pawl('skill');
  mkdirSync(join(p.home, 'bin'));
  symlinkSync(CLI, join(p.home, 'bin/pawl'));
  const isMain = ({ body }) => body.includes('Use Pawl to build a tool');
  const model = await scriptModel(p, (call) => (isMain(call) ? mainAgent(call) : subagent(call)));
  onTestFinished(async () => {
    await p.pawl('stop');
    await until(async () => !(await p.status()).running);
  });

  const asked = [];
  const conversation = query({
    prompt: 'Use Pawl to build a tool',
    options: {
      cwd: p.dir,
      env: {
        ...p.env,
        PATH: `${p.home}/bin:${p.env.PATH}`,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        DISABLE_TELEMETRY: '1',
      },
      settingSources: ['project'],
      permissionMode: 'default',
      canUseTool: async (tool, input) => (asked.push(tool), { behavior: 'allow', updatedInput: input }),
    },
  });
  let result;
  for await (const message of conversation) if (message.type === 'result') ({ result } = message);

  expect(result).toBe('Done: 1 of 1 feature passes.');
  expect(model.calls[0].body).toContain('lands only work that it has proven');
  expect(model.calls[1].body).toContain('You hand out the sessions');
  expect(p.sessions({ reviews: true }).map((line) => line.split(' ')[0])).toEqual(Object.keys(FILES));
  expect(p.events('spent')).toEqual([]);
  expect(asked).toEqual(['Skill']);
});
