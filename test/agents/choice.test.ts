import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentFor, protectedBy } from '../../src/settings/agents.ts';
import { settingsSchema } from '../../src/settings/schema.ts';
import { which } from '../../src/system/files.ts';
import { checksOf, project } from '../support/project.ts';

const choose = (settings, ...role) => agentFor(settingsSchema.parse(settings), ...role);

test("a role inherits the agent, but never another agent's model", () => {
  const roles = { coder: { model: 'small' }, tester: { agent: 'gemini' }, lastAttempt: { model: 'large' } };
  const settings = { agent: 'codex', model: 'usual', roles };

  expect(choose(settings, 'reviewer')).toMatchObject({ name: 'codex', provider: 'openai', model: 'usual' });
  expect(choose(settings, 'coder')).toMatchObject({ name: 'codex', model: 'small' });
  expect(choose(settings, 'coder', true)).toMatchObject({ name: 'codex', model: 'large' });
  expect(choose(settings, 'tester')).toMatchObject({ name: 'gemini', provider: 'google', model: undefined });
});

test.each([
  [{}, 'anthropic'],
  [{ model: 'openai/gpt-5' }, 'openai'],
  [{ model: 'openai/gpt-5', roles: { coder: { model: 'google/gemini-2.5-pro' } } }, 'google'],
  [{ model: 'google/gemma', provider: 'openai' }, 'openai'],
])('opencode with %j calls %s', (settings, provider) => {
  expect(choose({ agent: 'opencode', ...settings }, 'coder').provider).toBe(provider);
});

test('an agent that is not installed is named before anything starts', async () => {
  const app = project();
  const bin = join(app.root, 'bin');
  mkdirSync(bin);
  symlinkSync(which('git', app.env), join(bin, 'git'));
  app.env.PATH = bin;

  const { status, text } = await app.pawl('run', 'A page of notes', '--agent', 'gemini', '--no-sandbox');

  expect(status, text).toBe(2);
  expect(text).toContain('Type: npm install --global @google/gemini-cli');
  expect(app.has('.')).toBe(false);
});

test('an ACP command that cannot start stops the run with its own words, and costs no attempt', async () => {
  const app = project({ features: ['a'], files: checksOf('a') });

  const { status, text } = await app.pawl('run', '--acp-command', 'no-such-agent --acp');

  expect(status, text).toBe(2);
  expect(text).toContain('no-such-agent: command not found');
  expect(app.setbacks()).toEqual([]);
});

test('no session may write the settings that Gemini would obey, while a role uses it', () => {
  const settings = (given) => settingsSchema.parse({ protect: ['docs'], ...given });
  expect(protectedBy(settings({ roles: { tester: { agent: 'gemini' } } }))).toEqual(['docs', '.gemini']);
  expect(protectedBy(settings({}))).toEqual(['docs']);
});
