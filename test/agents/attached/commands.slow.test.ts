import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { checksOf, CLI, project, until } from '../../support/project.ts';
import { attach, take, untilOffered } from './support.ts';

const PAGE = `<title>Teal</title><button onclick='this.textContent = "Pressed"'>Press</button>`;
const SERVER = `require('http').createServer((_, reply) => reply.setHeader('content-type', 'text/html').end(${JSON.stringify(PAGE)})).listen(process.env.PORT)`;
const webApp = () =>
  project({ features: ['a'], files: { ...checksOf('a'), 'server.cjs': SERVER, 'init.sh': 'exec node server.cjs' } });

test('exec passes on arguments, bytes, the folder and the status, inside the sandbox', async () => {
  const p = webApp();
  attach(p);
  const { session, workspace, sh } = await take(p);
  const exec = (args, { input = '', cwd = p.root } = {}) =>
    new Promise((resolve) => {
      const options = { env: p.env, cwd, encoding: 'buffer', maxBuffer: 1e8 };
      const child = execFile(process.execPath, [CLI, 'exec', session, '--', ...args], options, (_, out) =>
        resolve(out),
      );
      setTimeout(() => child.stdin.end(input), 500);
    });

  expect(String(await exec(['printf', '%s|', '$HOME', 'a b', '--json', '']))).toBe('$HOME|a b|--json||');
  const bytes = randomBytes(5e6);
  expect((await exec(['cat', '/dev/stdin'], { input: bytes })).equals(bytes)).toBe(true);
  expect(String(await exec(['pwd'], { cwd: join(workspace, 'checks') }))).toBe(`${workspace}/checks\n`);
  expect(await sh('echo $PAWL_ROLE; echo no > /dev/stderr; exit 7')).toMatchObject({
    status: 7,
    stdout: 'coder\n',
    stderr: 'no\n',
  });
  expect(await sh('curl -s $APP_URL')).toMatchObject({ stdout: PAGE });
  expect((await sh(`ls ${p.dir}/init.sh`)).status).not.toBe(0);
  expect(await p.pawl('exec', session, '--', 'no-such')).toMatchObject({
    status: 127,
    stderr: expect.stringContaining('not found'),
  });

  await p.pawl('note', 'Use tabs.');
  await until(async () => (await sh('true')).stderr === 'A note from the person: Use tabs.\n');

  expect((await sh('sleep 777 & echo left')).stdout).toBe('left\n');
  const long = p.start('exec', session, '--', 'sleep', '888');
  const runs = (line) => p.strays().some((one) => one.startsWith(line));
  await until(() => runs('sleep 888'));
  long.child.kill();
  await until(() => !runs('sleep 888'));
  expect(runs('sleep 777')).toBe(true);
  await p.pawl('done', session);
  expect(runs('sleep 777')).toBe(false);
});

test('the browser keeps its page from one command to the next, and a picture is a file', async () => {
  const p = webApp();
  attach(p);
  const { session, prompt, tool } = await take(p);
  const [, url] = /running at (\S+)\./.exec(prompt);
  const [, target] = /button "Press" \[ref=(\w+)\]/.exec((await tool('browser_navigate', { url })).stdout);
  expect((await tool('browser_click', { target })).stdout).toContain('Pressed');
  const [, picture] = /^Picture: (.+)/m.exec((await tool('browser_take_screenshot')).stdout);
  expect(readFileSync(picture, 'latin1').slice(1, 4)).toBe('PNG');

  expect(prompt).toContain((await p.pawl('tool', session)).stdout);
  expect(await tool('run_checks', { ids: 'a' })).toMatchObject({ status: 1, stdout: expect.stringContaining('ids') });
  expect(await tool('add_features')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('It has: restart_app'),
  });
  expect((await p.pawl('tool', session, 'run_checks', '[1')).stderr).toContain('must be a JSON object');
});

test('all of it works over MCP', async () => {
  const p = webApp();
  const run = attach(p);
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], cwd: p.dir, env: p.env }),
  );
  onTestFinished(() => client.close());
  const call = (name, input = {}) => client.callTool({ name, arguments: input });

  await untilOffered(p);
  const { session, prompt } = JSON.parse((await call('next')).content[0].text);
  expect((await call('prompt', { session })).content[0].text).toBe(prompt);
  expect(await call('exec', { session, command: 'touch a.txt; echo made; false' })).toMatchObject({
    isError: true,
    content: [{ text: 'made\nExit status 1' }],
  });
  const { content } = await call('tool', { session, name: 'browser_take_screenshot' });
  expect(content.at(-1)).toMatchObject({ type: 'image', mimeType: 'image/png' });
  await call('done', { session });
  expect(JSON.parse((await call('next')).content[0].text).state).toBe('done');
  expect((await run.done).status).toBe(0);
});

test('a prompt that an agent would cut is saved as a file', async () => {
  const p = project({ features: ['a'], files: { '.pawl/coder.md': 'Mind the gap. '.repeat(3000) } });
  attach(p);
  await untilOffered(p);
  const file = (await p.pawl('next')).stdout.trim().split('\n').at(-1);
  expect(readFileSync(file, 'utf8')).toMatch(/Your workspace is[^]*Mind the gap[^]*Your last command is/);
});
