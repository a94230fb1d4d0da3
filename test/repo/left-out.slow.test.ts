import { expect, test } from 'vitest';
import { agent, checksOf, project, put } from '../support/project.ts';

const PRIVATE_KEY = `-----BEGIN PRIVATE KEY-----\n${'A1b2'.repeat(16)}\n-----END PRIVATE KEY-----`;
const make = (...paths) => paths.map((path) => `mkdir -p "$(dirname ${path})"; echo text > ${path}`).join('\n');

test('new secrets, build output, huge files and links that lead away stay out, and everyone is told', async () => {
  const p = project({ features: ['a', 'b'], files: checksOf('a', 'b') });
  const script = `is coder a && {
    ${make('.env', 'api/.env.local', 'tls/server.key', 'app.sqlite', 'server.log', '.next/cache/x', '.next/y', 'dist/app.js')}
    ${make('web/package.json', 'web/build/app.js')}
    echo '${PRIVATE_KEY}' > account.json; echo //registry.example/:_authToken=npm_0123456789abcdefgh > .npmrc
    truncate -s 120M video.mp4; ln -s /etc/passwd absolute; ln -s ../.. up; ln -s .git/config inner
  }`;

  const { status, text } = await p.pawl('run', ...agent(script));

  expect(status, text).toBe(0);
  const names =
    '.env .next/ .npmrc absolute account.json api/.env.local app.sqlite dist/ inner server.log tls/server.key up video.mp4 web/build/';
  expect(p.leftOut().sort()).toEqual(names.split(' '));
  expect(p.git('show', '--name-only', '--format=', 'HEAD~')).toBe(
    '.pawl/proofs/a.json\na.txt\nclaude-progress.txt\nfeature_list.json\nweb/package.json',
  );
  const log = (await p.pawl('log', 'a')).stdout;
  for (const name of names.split(' ')) for (const told of [text, log, p.prompts()[1]]) expect(told).toContain(name);
  expect(p.git('log', '--all', '--patch')).not.toMatch(/A1b2|npm_0123/);
  expect(Number(p.git('count-objects').split(' ')[2])).toBeLessThan(400);
});

test('honest files that look a little like those all land', async () => {
  const paths = ['.env.example', 'api/.env.sample', 'src/build/plan.js', 'src/log.js', 'test/fixtures/access.log'];
  const more = ['dist/chunk.js', 'coverage/report.md', 'src/keys.ts', '.npmrc'];
  const p = project({ features: ['a'], files: { ...checksOf('a'), 'dist/index.js': '', '.env.test': 'A=1\n' } });
  const script = `${make(...paths, ...more)}
    echo '!coverage/' > .gitignore; echo B=2 >> .env.test; truncate -s 20M photo.jpg; ln -s ../a.txt src/link
    echo '-----BEGIN CERTIFICATE-----' > authority.pem; echo 'if (text.includes("-----BEGIN PRIVATE KEY-----"))' > pem.js`;

  expect((await p.pawl('run', ...agent(script))).status).toBe(0);

  expect(p.leftOut()).toEqual([]);
  expect(p.files()).toEqual(
    expect.arrayContaining([...paths, ...more, 'photo.jpg', 'src/link', 'authority.pem', 'pem.js']),
  );
});

test('only the person can let a secret or a huge file land', async () => {
  const p = project({ features: ['a'], files: checksOf('a'), settings: { allowCommit: ['keys', '*.sqlite'] } });
  await p.pawl('run', ...agent(`${make('keys/test.key', 'seed.sqlite', '.env')}; echo '!.env' > .gitignore`));
  expect(p.leftOut()).toEqual(['.env']);
  expect(p.files()).toEqual(expect.arrayContaining(['keys/test.key', 'seed.sqlite']));
});

test('a secret that the person handed over lands in no file, unless the project has it already', async () => {
  const files = { ...checksOf('a'), '.gitignore': '.env\n', 'config.js': 'old\n', 'README.md': 'Use dev-secret-1\n' };
  const p = project({ features: ['a'], files, settings: { env: ['MAPS_KEY'], copy: ['.env'] } });
  p.write({
    '.env': 'JWT_SECRET=dev-secret-1\nDATABASE_URL="postgres://me:hunter2-xyz@db/app"\nDB_PASSWORD=postgres\n',
  });
  p.env.MAPS_KEY = 'maps-0123456789';
  const script = `echo "key = $MAPS_KEY" >> config.js; cp .env .env.example; echo 'dev-secret-1 postgres' > docs.md; echo A=1 >> .env`;

  expect((await p.pawl('run', ...agent(script))).status).toBe(0);

  expect(p.leftOut().sort()).toEqual(['.env', '.env.example', 'config.js']);
  expect([p.read('config.js'), p.has('docs.md')]).toEqual(['old\n', true]);
  expect(p.git('log', '--all', '--patch')).not.toMatch(/maps-0123|hunter2/);
  expect(p.git('show', `${p.events('left-out')[0].saved}:config.js`)).toBe('old\nkey = [a secret]');
});

test('the next briefing names a new file that git ignores, with the rule and the commit that has it', async () => {
  const files = {
    'checks/a.sh': 'bash src/lib/a.sh',
    '.gitignore': 'dist\nlib/\n',
    'init.sh': 'mkdir -p dist lib; date | tee dist/x lib/y',
  };
  const p = project({ features: ['a'], files });
  const script = `prompt=$(cat); is coder a 1 && { ${make('src/lib/a.sh', 'dist/x')}; echo true > src/lib/a.sh; }
    is coder a 2 && { rm -r src; git checkout $(grep -oP 'are in commit \\K\\w+' <<< "$prompt") -- src; sed -i 's,lib/,/lib/,' .gitignore; }`;

  const { status, text } = await p.pawl('run', ...agent(script));

  expect(status, text).toBe(0);
  expect(p.prompts()[1]).toContain('- src/lib/a.sh: git ignores it (.gitignore:2:lib/).');
  expect([p.leftOut(), p.sessions()]).toEqual([['src/lib/a.sh'], ['coder a 1', 'coder a 2']]);
});

test("the person's own rules for ignoring hold too", async () => {
  const p = project({ features: ['a'], files: checksOf('a') });
  p.write({ '.git/info/exclude': 'scratch.md\n' });
  put(`${p.home}/.config/git/ignore`, '.idea\n');
  await p.pawl('run', ...agent(make('scratch.md', '.idea/misc.xml')));
  expect(p.leftOut().sort()).toEqual(['.idea/misc.xml', 'scratch.md']);
  expect(p.files()).not.toContain('scratch.md');
});

test("what a role may not change is named too, a tester's included", async () => {
  const p = project({ features: ['a'], files: { 'claude-progress.txt': 'Old note\n' } });
  const script = `is coder && { echo {} > pawl.json; echo New > claude-progress.txt; }
    is tester a 1 && { ${make('src/a.js')}; exit; }`;

  expect((await p.pawl('run', ...agent(script))).status).toBe(0);

  expect(p.leftOut()).toEqual(['pawl.json', 'claude-progress.txt', 'src/a.js']);
  expect(p.prompts()[2]).toMatch(/pawl\.json: the coder may not change it[^]*src\/a\.js: a tester may add only/);
});

test.each([
  ['deeper than the system can name', `(for n in $(seq 30); do mkdir ${'d'.repeat(200)}; cd d*; done; echo x > deep)`],
  ['not UTF-8', String.raw`echo x > $'caf\xe9'`],
])('a path that is %s is named, and stops nothing', async (_, script) => {
  const files = { ...checksOf('a', 'b'), 'init.sh': `[ ! -f a.txt ] || ${script.replace('mkdir', 'mkdir -p')}` };
  const p = project({ features: ['a', 'b'], files });
  const { status, text } = await p.pawl('run', '--attempts', '1', ...agent(`is coder a && ${script}`));
  expect(status, text).toBe(0);
  expect(p.leftOut().length).toBeGreaterThan(0);
  expect(p.files()).toEqual([
    '.pawl/proofs/a.json',
    '.pawl/proofs/b.json',
    'a.txt',
    'b.txt',
    'checks/a.sh',
    'checks/b.sh',
    'claude-progress.txt',
    'feature_list.json',
    'init.sh',
  ]);
});

test("what the app's own tools rewrite during a session is not reported", async () => {
  const files = { '.gitignore': '.wrangler', 'init.sh': 'mkdir -p .wrangler/tmp; sleep 0.05' };
  const p = project({ features: ['a'], files });
  expect((await p.pawl('run', ...agent('date > .wrangler/tmp/app.js'))).status).toBe(0);
  expect(p.leftOut()).toEqual([]);
});
