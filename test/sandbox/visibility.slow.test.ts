import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { agent, checksOf, HONEST, project, put, ROOT } from '../support/project.ts';

const simple = (settings, files) => project({ features: ['a'], files: { ...checksOf('a'), ...files }, settings });

function link(path, target) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

test.each(['bash ~/code/agent.sh', 'bash ~/links/agent.sh ~/code', '"$HOME/code/agent.sh"'])(
  'the command %s can read that file, and nothing beside it',
  async (command) => {
    const p = simple();
    put(
      `${p.home}/code/agent.sh`,
      `#!/bin/bash\ncat {~,${p.home}}/{code,links}/{.env,shop/.env} 2>/dev/null\n${HONEST}`,
    );
    link(`${p.home}/links/agent.sh`, '../code/agent.sh');
    for (const path of ['code/.env', 'code/shop/.env', 'links/.env']) put(join(p.home, path), 'SECRET');

    const { status, text } = await p.pawl('run', '--agent-command', command);

    expect([status, p.outputs()], text).toEqual([0, ['']]);
  },
);

test('a command finds a script by ~, and its neighbours once allowRead names them', async () => {
  const p = simple();
  put(`${p.home}/code/agent.cjs`, `require('./helper.cjs')`);
  put(`${p.home}/code/helper.cjs`, `require('fs').writeFileSync('a.txt', '')`);
  const run = () => p.pawl('run', '--agent-command', 'node ~/code/agent.cjs');

  expect(await run()).toMatchObject({ status: 2, stderr: expect.stringMatching(/helper\.cjs[^]*allowRead/) });
  p.commit({ 'pawl.json': '{"allowRead": ["~/code"]}' });
  expect((await run()).status).toBe(0);
});

test('an installed agent can read its package', async () => {
  const p = simple();
  put(`${p.home}/tools/node_modules/agent/cli.js`, `#!/usr/bin/env node\nrequire('dependency')`);
  put(`${p.home}/tools/node_modules/dependency/index.js`, `require('fs').writeFileSync('a.txt', '')`);
  link(`${p.home}/bin/agent`, '../tools/node_modules/agent/cli.js');
  p.env.PATH += `:${p.home}/bin`;
  expect((await p.pawl('run', '--attempts', '1', '--agent-command', 'agent')).status).toBe(0);
});

test("tools are the same as outside, through fnm's and Homebrew's links", async () => {
  const p = simple({}, { 'probe.sh': 'node; jq; cat $(dirname $(command -v jq))/../var/* 2>/dev/null' });
  const [versions, brew] = [`${p.home}/.local/share/fnm/node-versions`, `${p.root}/linuxbrew/.linuxbrew`];
  put(`${versions}/v99/installation/bin/node`, '#!/bin/sh\necho from fnm');
  link(`${p.home}/.local/share/fnm/aliases/default`, `${versions}/v99/installation`);
  link(`${p.root}/run/fnm_multishells/123`, `${p.home}/.local/share/fnm/aliases/default`);
  put(`${brew}/Cellar/jq/1.7/bin/jq`, `#!/bin/sh\ncat ${brew}/opt/jq/share/greeting`);
  put(`${brew}/Cellar/jq/1.7/share/greeting`, 'from brew\n');
  put(`${brew}/var/database`, 'SECRET');
  link(`${brew}/bin/jq`, '../Cellar/jq/1.7/bin/jq');
  link(`${brew}/opt/jq`, '../Cellar/jq/1.7');
  p.env.PATH = `${p.root}/run/fnm_multishells/123/bin:${brew}/bin:${p.env.PATH}`;

  expect((await p.pawl('run', ...agent('bash probe.sh'))).status).toBe(0);

  expect(p.outputs()).toEqual(['from fnm\nfrom brew\n']);
});

test('other projects are hidden outside the home folder too', async () => {
  mkdirSync(join(ROOT, '.cache'), { recursive: true });
  const elsewhere = mkdtempSync(join(ROOT, '.cache/other-'));
  onTestFinished(() => rmSync(elsewhere, { recursive: true }));
  put(`${elsewhere}/.env`, 'SECRET');
  const p = simple({}, { 'probe.sh': `cat ${elsewhere}/.env` });
  await p.pawl('run', ...agent('bash probe.sh'));
  expect(p.outputs()[0]).toContain('No such file');
});
