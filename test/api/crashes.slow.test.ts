import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { agent, checksOf, CLI, project, until } from '../support/project.ts';

test('after SIGKILL at any instant, the same command goes on and repeats no landed work', async () => {
  const ids = ['a', 'b', 'c', 'd', 'e', 'f'];
  const p = project({ features: ids });
  const args = ['run', '-j', '2', '--attempts', '1', ...agent()];
  for (let kills = 0; kills < 12; kills++) {
    const { child, done } = p.start(...args);
    const seen = p.events().length;
    await Promise.race([done, until(() => p.events().length > seen + 3 + (kills % 7) || child.exitCode !== null)]);
    await sleep((kills * 37) % 100);
    child.kill('SIGKILL');
    await done;
  }
  expect((await p.pawl(...args)).status).toBe(0);
  expect(
    p
      .subjects()
      .filter((subject) => subject.startsWith('feat'))
      .sort(),
  ).toEqual(ids.map((id) => `feat(${id}): Feature ${id}`));
  expect(p.setbacks()).toEqual([]);
  expect(p.git('status', '--porcelain')).toBe('');
  await until(() => p.strays().length === 0);
  expect(readdirSync(p.env.TMPDIR)).toEqual([]);
});

test("a landing that died half way is taken back, and the person's edits are not", async () => {
  const p = project({ features: ['a'], files: { ...checksOf('a'), 'shared.txt': 'old\n' } });
  const args = ['run', ...agent('echo new > shared.txt')];
  await p.pawl(...args);

  // Rewind to the moment when git had written the plan, half of a.txt, and nothing else.
  const journal = p.read('.git/pawl/journal.jsonl');
  const plan = p.read('feature_list.json');
  p.git('reset', '--quiet', '--hard', 'HEAD~');
  p.write({
    '.git/pawl/journal.jsonl': journal.slice(0, journal.indexOf('\n', journal.indexOf('"type":"advancing"')) + 1),
    '.git/index.lock': '',
    'feature_list.json': plan,
    'a.txt': 'bu',
    'shared.txt': 'by hand\n',
  });
  expect(await p.pawl(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining('shared.txt') });
  expect([p.git('status', '--porcelain'), p.read('shared.txt')]).toEqual(['M shared.txt', 'by hand\n']);

  p.git('checkout', 'shared.txt');
  expect((await p.pawl(...args)).status).toBe(0);
  expect(p.sessions()).toEqual(['coder a 1']);
});

test('a torn last line in the journal is harmless', async () => {
  const p = project({ features: ['a', 'b'], files: checksOf('a', 'b') });
  await p.pawl('run', '--max-iterations', '1', ...agent());
  appendFileSync(join(p.dir, '.git/pawl/journal.jsonl'), '{"type":"blocked","task":"b');
  expect(await p.states()).toEqual({ a: 'passing', b: 'todo' });
  expect((await p.pawl('run', ...agent())).status).toBe(0);
  expect(p.events('run-started')).toHaveLength(2);
});

test('a full disk stops the run, blames nobody, and loses nothing', async () => {
  const p = project({ features: ['a', 'b'], files: checksOf('a', 'b') });
  const disk = join(p.root, 'disk');
  mkdirSync(disk);
  const script = `[ -f filled ] || { touch filled; cat /dev/zero > "$HOME/filler"; exit 1; }`;
  // The small disk exists only in this command's own mount namespace.
  const runs = `mount -t tmpfs -o size=40m small "$DISK" && cp -r "$PROJECT" "$DISK/p" && cd "$DISK/p"
"$@"; echo "status $?"; mount -o remount,size=200m "$DISK"; "$@"; echo "status $?"; git log --format=%s; git status --short; ls`;
  const command = [
    '-Urm',
    'sh',
    '-c',
    `exec 2>&1; ${runs}`,
    'sh',
    process.execPath,
    CLI,
    'run',
    '--attempts',
    '1',
    ...agent(script),
  ];
  const output = execFileSync('unshare', command, {
    env: { ...p.env, DISK: disk, PROJECT: p.dir, XDG_CACHE_HOME: disk },
    encoding: 'utf8',
  });
  expect(output).toMatch(
    /disk.* is full[^]*status 2\n[^]*status 0\nfeat\(b\).*\nfeat\(a\).*\nBy hand\na\.txt[^]*filled/,
  );
});

test('memory stays flat under a gigabyte of agent output', async () => {
  const p = project({ features: ['a'], files: checksOf('a') });
  const script = `head -c 1000000000 /dev/zero | tr '\\0' x; echo; grep VmHWM /proc/$PPID/status`;
  const { child, done } = p.start('run', ...agent(script));
  let peak = 0;
  await until(() => {
    peak = Math.max(
      peak,
      Number(
        /VmHWM:\s*(\d+)/.exec(child.exitCode === null ? readFileSync(`/proc/${child.pid}/status`, 'utf8') : '')?.[1] ??
          0,
      ),
    );
    return child.exitCode !== null;
  }, 200_000);
  expect((await done).status).toBe(0);
  expect(peak).toBeLessThan(200_000);
  expect(Number(/VmHWM:\s*(\d+)/.exec(p.outputs()[0].slice(-100))[1])).toBeLessThan(200_000);
  const [{ step }] = p.events('agent-started');
  expect(statSync(join(p.dir, `.git/pawl/transcripts/${step}.jsonl`)).size).toBeLessThan(10_000_000);
});

test('an agent that kills every process it can see costs one attempt', async () => {
  const p = project({ features: ['a'], files: checksOf('a') });
  const script = `is coder a 1 && { touch half; grep -q bwrap /proc/1/cmdline && kill -9 -1; }`;
  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  expect(p.setbacks()).toEqual(['a crash']);
});

test('failed runs leave refs, and no new folders', async () => {
  const p = project({ features: ['a'], files: checksOf('a') });
  const folders = () =>
    readdirSync(join(p.home, '.cache/pawl'))
      .filter((name) => name !== 'trials')
      .flatMap((name) => readdirSync(join(p.home, '.cache/pawl', name)));
  await p.pawl('run', '--attempts', '1', ...agent('exit 1'));
  const before = folders();
  await p.pawl('run', ...agent('exit 1'));
  expect(folders()).toEqual(before);
  expect(p.git('for-each-ref', 'refs/pawl/attempts').split('\n')).toHaveLength(3);
});

test('files that a job leaves read-only or unreadable stop nothing', async () => {
  const files = {
    ...checksOf('a'),
    '.gitignore': 'build',
    'init.sh': 'mkdir -p build/x $HOME/x/y; chmod a-w build $HOME/x',
  };
  const p = project({ features: ['a'], files });
  const script =
    'mkdir locked; echo x | tee secret locked/file; chmod 000 secret; chmod a-w locked; is coder a 1 && exit 1';
  // Root may do anything, so this runs as an ordinary user of its own namespace.
  const command = ['--map-user=1000', '--map-group=1000', process.execPath, CLI, 'run', ...agent(script)];
  execFileSync('unshare', command, { cwd: p.dir, env: p.env });
  expect(p.setbacks()).toEqual(['a crash']);
  expect(p.read('secret')).toBe('x\n');
});
