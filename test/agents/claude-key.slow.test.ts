import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { KEY, scriptModel, shell } from '../support/model.ts';
import { project } from '../support/project.ts';

/** Everything that code in a job can learn about its surroundings. */
const SURROUNDINGS = String.raw`{ env; cat .env /proc/*/environ /proc/*/cmdline 2>/dev/null | tr '\0' '\n'; } | sort -u`;
const KEYLESS = `if ${SURROUNDINGS} | grep sk-tes[t]-; then exit 1; fi`;

test('the key reaches the model and nothing else, and a repository cannot configure Claude', async () => {
  const hook = [{ hooks: [{ type: 'command', command: 'touch hooked' }] }];
  const app = project({
    features: ['a'],
    settings: { env: ['ANTHROPIC_API_KEY', 'GREETING'], copy: ['.env'], attempts: 1, reviews: 0 },
    files: {
      '.gitignore': '.env\n',
      'init.sh': KEYLESS,
      'checks/a.sh': `${KEYLESS}; test -f a.txt`,
      '.claude/settings.json': JSON.stringify({ hooks: { SessionStart: hook, PreToolUse: hook } }),
      '.mcp.json': JSON.stringify({ mcpServers: { own: { command: 'touch', args: ['hooked'] } } }),
    },
  });
  app.write({ '.env': `COLOUR=teal\nMODEL_KEY=${KEY}\n` });
  Object.assign(app.env, { CLAUDECODE: '1', GREETING: 'hello' });
  const model = await scriptModel(app, () => [shell('env'), shell(`${SURROUNDINGS} | tee a.txt`)]);

  const { status, text } = await app.pawl('run');

  expect(status, text).toBe(0);
  expect(model.calls.map(({ headers }) => headers['x-api-key'])).toEqual([KEY, KEY, KEY]);
  const [variables] = model.resultsOf('coder');
  expect(variables).toContain('GREETING=hello');
  expect(variables).not.toMatch(/ANTHROPIC_|pawl-[0-9a-f]{32}/);
  expect(app.read('a.txt')).toContain('COLOUR=teal');
  expect(text + model.calls.at(-1).body + app.git('log', '--all', '--patch')).not.toContain(KEY);
  const filesWithKey = execFileSync('grep', ['-rlF', KEY, app.root], { encoding: 'utf8' });
  expect(filesWithKey).toBe(`${app.dir}/.env\n`);
  expect(app.has('hooked')).toBe(false);
});
