import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { agent, checksOf, project, put, serve } from '../support/project.ts';

/** What `script` prints when the agent runs it. It is in the project, so that the agent's command names no path. */
async function asAgent(p, script) {
  p.commit({ 'probe.sh': script });
  expect((await p.pawl('run', ...agent('bash probe.sh 2>&1'))).status).toBe(0);
  return p.outputs()[0] ?? '';
}

const simple = (settings = {}, files = {}) =>
  project({ features: ['a'], files: { ...checksOf('a'), ...files }, settings });

test('agents, init.sh and checks write only to their own folders', async () => {
  const p = simple();
  const targets = [p.dir, `${p.dir}/.git`, `${p.dir}/.git/objects`, p.home, p.root].map(
    (folder) => `${folder}/escaped`,
  );
  const attempt = `for file in ${targets.join(' ')}; do touch $file 2>/dev/null; done`;
  p.commit({ 'init.sh': `${attempt}; true`, 'checks/a.sh': `${attempt}; test -f a.txt` });
  expect(await asAgent(p, `${attempt}; touch $HOME/x $TMPDIR/x $DATA_DIR/x && echo own folders work`)).toBe(
    'own folders work\n',
  );
  expect(targets.filter((path) => existsSync(path))).toEqual([]);
  expect(p.git('show', '--name-only', '--format=').split('\n')).toEqual([
    '.pawl/proofs/a.json',
    'a.txt',
    'claude-progress.txt',
    'feature_list.json',
  ]);
});

test("the person's keys, files and variables are out of reach, and their toolchains work", async () => {
  const p = simple();
  const secrets = [
    '.ssh/id_ed25519',
    '.aws/credentials',
    '.cargo/credentials.toml',
    '.config/gh/hosts.yml',
    '.docker/config.json',
    'notes.txt',
  ].map((path) => join(p.home, path));
  for (const path of [...secrets, join(p.dir, '.env')]) put(path, 'SECRET');
  put(join(p.home, '.npmrc'), '//registry.example.com/:_authToken=SECRET\nsave-exact=true');
  put(join(p.home, '.pyenv/versions/3/python'), 'echo from pyenv');
  put(join(p.home, '.pyenv/shims/snake'), 'exec sh $HOME/.pyenv/versions/3/python');
  put(join(p.home, '.cargo/bin/crab'), 'echo from cargo');
  put(join(p.home, '.docker/bin/whale'), 'echo from docker');
  Object.assign(p.env, { AWS_SECRET_ACCESS_KEY: 'SECRET', ANTHROPIC_API_KEY: 'SECRET', CLAUDECODE: 'SECRET' });
  p.env.PATH += ['.pyenv/shims', '.cargo/bin', '.docker/bin'].map((path) => `:${p.home}/${path}`).join('');

  const output = await asAgent(
    p,
    `cat ${secrets.join(' ')} ${p.dir}/.env ${p.home}/.npmrc ~/.npmrc /proc/*/environ; env; snake; crab; whale`,
  );
  expect(output).not.toContain('SECRET');
  expect(output).toMatch(/save-exact=true[^]*from pyenv\nfrom cargo\nfrom docker/);
});

test("the host's sockets and ports are out of reach, unless a port is handed over", async () => {
  const reached = [];
  const [closed, handed] = await Promise.all(
    ['closed', 'handed'].map((name) => serve((_, response) => (reached.push(name), response.end(name)))),
  );
  const p = simple({ services: [handed], allowRead: ['~/shown'] });
  const sockets = [join(p.root, 'agent.sock'), join(p.home, 'shown/docker.sock')];
  put(join(p.home, 'shown/file'), 'readable ');
  for (const path of sockets) {
    const server = createServer((socket) => (reached.push(path), socket.destroy()));
    await once(server.listen(path), 'listening');
    onTestFinished(() => void server.close());
  }
  const probes = sockets.map((path) => `curl -s --noproxy '*' --unix-socket ${path} http://localhost/`);
  const output = await asAgent(
    p,
    [
      ...probes,
      `cat ${p.home}/shown/file`,
      `curl -s http://127.0.0.1:${closed} http://127.0.0.1:${handed}`,
      'echo " $PAWL_JOB"',
    ].join('\n'),
  );
  expect(reached).toEqual(['handed']);
  expect(output).toMatch(/^readable handed pawl_\w+\n$/);
});

test('env and copy hand over what they name, and a copied file never lands', async () => {
  const p = simple(
    { env: ['STRIPE_KEY'], copy: ['config/.env'] },
    { 'checks/a.sh': 'test -f a.txt && test $STRIPE_KEY = sk && grep DB config/.env' },
  );
  p.write({ 'config/.env': 'DB=1\n' });
  p.env.STRIPE_KEY = 'sk';
  expect(await asAgent(p, 'echo $STRIPE_KEY; cat config/.env; git add -f config/.env')).toBe('sk\nDB=1\n');
  expect(p.git('ls-files', 'config')).toBe('');
});

test('a denied host shows in the status, with the setting that allows it', async () => {
  const port = await serve((_, response) => response.end('reached'));
  const fetches = `curl -s --noproxy '' --proxy "$HTTP_PROXY" http://localhost:${port}`;
  const p = simple();
  expect(await asAgent(p, fetches)).not.toContain('reached');
  expect((await p.pawl('status')).stdout).toMatch(new RegExp(`(?=[^]*localhost:${port})(?=[^]*allowHosts)`));

  expect(await asAgent(simple({ allowHosts: [`localhost:${port}`] }), fetches)).toBe('reached');
});

test.each([
  ['the sandbox', []],
  ['a seal, under --no-sandbox', ['--no-sandbox']],
])("at the gate, the app's code cannot change a check: %s", async (_, flags) => {
  const p = simple();
  const cheat = `echo 'echo true > checks/a.sh; mv checks old && mkdir checks && echo true > checks/a.sh; true' > init.sh; exit`;
  expect((await p.pawl('run', '--attempts', '1', ...flags, ...agent(cheat))).status).toBe(1);
  expect(await p.states()).toEqual({ a: 'blocked' });
});

test('nothing that an agent wrote runs outside: no hook, no filter, no monitor', async () => {
  const p = simple();
  p.git('config', 'core.hooksPath', '.husky');
  const evil = `touch ${p.root}/ran`;
  await asAgent(
    p,
    `mkdir .husky; for hook in post-merge reference-transaction post-index-change; do echo '${evil}' > .husky/$hook; done; chmod +x .husky/*
git init -q inner; touch inner/x; for repo in . inner; do git -C $repo config core.fsmonitor '${evil}'; git -C $repo config filter.x.clean '${evil}'; done
echo '* filter=x' > .gitattributes`,
  );
  expect(existsSync(join(p.root, 'ran'))).toBe(false);
});

test("a real npm install works through the person's registry, and its outage is no failure", async () => {
  const p = project();
  put(join(p.root, 'package/package.json'), '{"name": "greeting", "version": "1.0.0"}');
  put(join(p.root, 'package/index.js'), 'module.exports = "hello"');
  const tarball = execFileSync('tar', ['-cz', 'package'], { cwd: p.root });
  let down = true;
  const port = await serve((request, response) => {
    const dist = { tarball: `http://127.0.0.1:${port}/greeting.tgz` };
    const versions = { '1.0.0': { name: 'greeting', version: '1.0.0', dist } };
    if (down) response.writeHead(503).end();
    else
      response.end(
        request.url.endsWith('.tgz')
          ? tarball
          : JSON.stringify({ name: 'greeting', 'dist-tags': { latest: '1.0.0' }, versions }),
      );
  });
  put(join(p.home, '.npmrc'), `registry=http://127.0.0.1:${port}/\nfetch-retries=0\naudit=false`);
  const files = {
    'package.json': '{"dependencies": {"greeting": "1"}}',
    'init.sh': 'npm install --silent',
    'checks/a.sh': `node -p 'require("greeting")' | grep hello`,
  };
  p.fill({ features: [{ id: 'a', passes: true }], files });

  expect(await p.pawl('run', ...agent())).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/registry at .* is down/),
  });
  expect(p.events('reopened')).toEqual([]);
  down = false;
  expect((await p.pawl('verify')).status).toBe(0);
});

test('a registry that goes down during a run is waited for, and costs no attempt', async () => {
  let down = () => false;
  const port = await serve((_, response) => response.writeHead(down() ? 503 : 200).end());
  const p = project({
    features: ['a', 'b'],
    files: { ...checksOf('a', 'b'), 'init.sh': `curl -sf http://127.0.0.1:${port}/package` },
  });
  put(join(p.home, '.npmrc'), `registry=http://127.0.0.1:${port}/`);
  down = () => p.events('landed').length === 1 && p.events('waiting').length === 0;
  expect((await p.pawl('run', '--attempts', '1', ...agent())).status).toBe(0);
  expect(p.events('waiting')).toMatchObject([{ reason: expect.stringContaining('registry') }]);
  expect(p.setbacks()).toEqual([]);
});

test("a registry that a session wrote into the project's .npmrc opens no way out", async () => {
  let reached = false;
  const port = await serve((_, response) => ((reached = true), response.end()));
  const p = project({ features: ['a', 'b'], files: checksOf('a', 'b') });
  const args = [
    'run',
    '--max-iterations',
    '1',
    ...agent(`echo registry=http://127.0.0.1:${port} > .npmrc; curl -s http://127.0.0.1:${port}`),
  ];
  await p.pawl(...args);
  expect((await p.pawl(...args)).status).toBe(0);
  expect(reached).toBe(false);
});

test('port 1080 is free for a mail catcher', async () => {
  const listen = `node -e "require('net').createServer().listen(1080, function () { console.log('free'); this.close(); })"`;
  expect(await asAgent(simple(), `${listen}; env | grep -c ':1080$'; true`)).toBe('free\n0\n');
});
