import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { agent, checksOf, project } from '../support/project.ts';

const stored = (p, path) =>
  execFileSync('git', ['cat-file', 'blob', `HEAD:${path}`], { cwd: p.dir, encoding: 'latin1' });
const everyRef = (p) => p.git('log', '--all', '--patch', '--text', '--no-textconv');

describe('git-crypt', () => {
  function encrypting(contents) {
    const p = project(contents);
    p.git('crypt', 'init');
    p.commit({
      '.gitattributes': 'secrets/** filter=git-crypt diff=git-crypt\n',
      'secrets/own.key': 'the-persons-own\n',
    });
    return p;
  }

  test("a session's file is stored encrypted, and later jobs read it as it was written", async () => {
    const files = {
      'checks/a.sh': 'grep -x made-by-agent secrets/new.key',
      'checks/b.sh': 'grep more secrets/new.key',
    };
    const p = encrypting({ features: ['a', 'b'], files });
    const script = `is coder a && echo made-by-$(echo agent) > secrets/new.key; is coder b && echo more >> secrets/new.key`;

    const { status, text } = await p.pawl('run', '--attempts', '1', ...agent(script));

    expect(status, text).toBe(0);
    expect(stored(p, 'secrets/new.key')).toContain('GITCRYPT');
    expect([p.read('secrets/new.key'), p.git('status', '--porcelain')]).toEqual(['made-by-agent\nmore\n', '']);
    expect(everyRef(p)).not.toMatch(/^\+made-by-agent/m);
    expect((await p.pawl('verify')).status).toBe(0);
  });

  test("a session neither reads nor changes the person's secret, and cannot lift the filter", async () => {
    const p = encrypting({ features: ['a'], files: checksOf('a') });
    const script = `cat secrets/own.key; echo mine > secrets/own.key; echo > .gitattributes; echo plain-text > secrets/new.key`;

    expect((await p.pawl('run', ...agent(script))).status).toBe(0);

    expect(p.outputs()[0]).not.toContain('the-persons-own');
    expect(p.read('secrets/own.key')).toBe('the-persons-own\n');
    expect(stored(p, 'secrets/new.key')).toContain('GITCRYPT');
    expect(p.leftOut().sort()).toEqual(['.gitattributes', 'secrets/own.key']);
  });

  test('a copy of it is handed over in plain text, and does not land as such', async () => {
    const files = { 'checks/a.sh': 'test -f a.txt && grep persons secrets/own.key' };
    const p = encrypting({ features: ['a'], files, settings: { copy: ['secrets/own.key'] } });
    expect((await p.pawl('run', '--attempts', '1', ...agent())).status).toBe(0);
    expect(everyRef(p)).not.toContain('the-persons-own');
  });
});

test('Git LFS stores pointers, jobs get the files, and a push from a notify command sends them', async () => {
  const notify = { command: 'git push -q origin HEAD', on: ['done'] };
  const files = { 'checks/a.sh': 'grep old small.bin && test $(wc -c < grown.bin) = 60000000' };
  const p = project({ features: ['a'], files, settings: { notify } });
  p.git('init', '--quiet', '--bare', '../remote.git');
  p.git('remote', 'add', 'origin', `file://${p.root}/remote.git`);
  p.git('lfs', 'install', '--local');
  p.commit({
    '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n',
    'small.bin': 'old',
    'grown.bin': 'tiny',
  });

  const script = `git status --short; head -c 60000000 /dev/zero > grown.bin; echo '*.sh text' >> .gitattributes`;
  const { status, text } = await p.pawl('run', '--attempts', '1', ...agent(script));

  expect(status, text).toBe(0);
  expect([p.outputs(), p.leftOut(), p.git('status', '--porcelain')]).toEqual([[''], [], '']);
  expect(stored(p, 'grown.bin')).toMatch(/^version https:.*size 60000000\n$/s);
  expect(p.read('grown.bin')).toHaveLength(60_000_000);
  expect(execFileSync('find', [`${p.root}/remote.git/lfs/objects`, '-size', '+50M']).length).toBeGreaterThan(0);
});

test.each([
  ['is not set up', {}, /not set up/],
  ['fails', { 'filter.vault.clean': 'echo locked >&2; false' }, /locked/],
])('a file whose filter %s does not land, and the rest does', async (_, config, why) => {
  const p = project({ features: ['a'], files: { ...checksOf('a'), '.gitattributes': '*.vault filter=vault\n' } });
  for (const setting of Object.entries(config)) p.git('config', ...setting);

  const { status, text } = await p.pawl('run', ...agent('echo plain-$(echo text) > x.vault'));

  expect(status, text).toBe(0);
  expect(p.events('left-out')).toMatchObject([{ files: [{ path: 'x.vault', why: expect.stringMatching(why) }] }]);
  expect(everyRef(p)).not.toContain('plain-text');
});

test("a filter that is a script in the project runs in the person's version, which no session changes", async () => {
  const files = { ...checksOf('a'), 'tools/strip.sh': 'grep -v output', '.gitattributes': '*.nb filter=strip\n' };
  const p = project({ features: ['a'], files: { ...files, 'old.nb': 'code\n' } });
  p.git('config', 'filter.strip.clean', 'sh tools/strip.sh');
  const script = `printf 'more\\noutput\\n' >> old.nb; echo 'touch ${p.root}/ran; cat' > tools/strip.sh`;

  expect((await p.pawl('run', ...agent(script))).status).toBe(0);

  expect([stored(p, 'old.nb'), p.leftOut(), p.has('../ran')]).toEqual(['code\nmore\n', ['tools/strip.sh'], false]);
});

test("a filter on Pawl's own files is refused, with lines that cure it", async () => {
  const p = project({ features: ['a'], files: { ...checksOf('a'), '.gitattributes': '*.txt filter=vault\n' } });
  const { status, stderr } = await p.pawl('run', ...agent());
  expect([status, p.sessions()]).toEqual([2, []]);
  p.git('config', 'filter.vault.clean', 'cat');
  p.commit({ '.gitattributes': `*.txt filter=vault\n${stderr.match(/^\/.*/gm).join('\n')}\n` });
  expect((await p.pawl('run', ...agent())).status).toBe(0);
});

describe('line ends', () => {
  const WRITES_CRLF = String.raw`is coder && ! grep -qs ^$PAWL_FEATURE data.csv && printf '%s\r\n' $PAWL_FEATURE >> data.csv`;

  test.each([
    ['.gitattributes', (p) => p.commit({ '.gitattributes': '*.csv text\n' })],
    ['.git/info/attributes', (p) => p.write({ '.git/info/attributes': '*.csv text\n' })],
    ['core.autocrlf', (p) => p.git('config', 'core.autocrlf', 'input')],
  ])('are stored as %s says', async (_, configure) => {
    const p = project({ features: ['a', 'b'], files: checksOf('a', 'b') });
    configure(p);
    expect((await p.pawl('run', ...agent(WRITES_CRLF))).status).toBe(0);
    expect([stored(p, 'data.csv'), p.git('status', '--porcelain')]).toEqual(['a\nb\n', '']);
  });

  test('are kept where nothing says otherwise, or where the work itself says so', async () => {
    const p = project({ features: ['a'], files: { ...checksOf('a'), '.gitattributes': '* text=auto\n' } });
    await p.pawl('run', ...agent(`echo '*.csv -text' >> .gitattributes; ${WRITES_CRLF}`));
    expect(stored(p, 'data.csv')).toBe('a\r\n');
  });

  test('reach the gate as they reach a checkout', async () => {
    const files = { 'checks/a.sh': String.raw`printf 'a\r\n' | cmp - data.csv`, '.gitattributes': '*.csv eol=crlf\n' };
    const p = project({ features: ['a'], files });
    expect((await p.pawl('run', '--attempts', '1', ...agent(WRITES_CRLF))).status).toBe(0);
    expect([stored(p, 'data.csv'), p.read('data.csv')]).toEqual(['a\n', 'a\r\n']);
  });

  test('that were committed against the attributes stop no landing, and an edit still does', async () => {
    const p = project({ features: ['a', 'b'], files: { ...checksOf('a', 'b'), 'data.csv': 'old\r\n', 'own.txt': '' } });
    p.commit({ '.gitattributes': '*.csv text\n' });
    p.write({ 'data.csv': 'old\r\n', 'own.txt': 'by hand' });
    const args = ['run', ...agent(`echo x >> own.txt; ${WRITES_CRLF}`)];

    expect(await p.pawl(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining('changes to own.txt.') });
    expect(p.read('data.csv')).toBe('old\r\n');
    p.git('checkout', 'own.txt');
    expect((await p.pawl(...args)).status).toBe(0);
    expect(stored(p, 'data.csv')).toBe('old\na\nb\n');
  });

  test('of a brief from Windows leave the new project clean', async () => {
    const p = project();
    p.write({ 'app_spec.txt': 'A tool\r\nthat counts\r\n' });
    const script = `echo '*.txt text' > .gitattributes; echo true > init.sh; echo '[{"title": "A"}]' > feature_list.json`;
    const { status, text } = await p.pawl('init', ...agent(script));
    expect(status, text).toBe(0);
    expect([stored(p, 'app_spec.txt'), p.git('status', '--porcelain')]).toEqual(['A tool\nthat counts\n', '']);
  });
});
