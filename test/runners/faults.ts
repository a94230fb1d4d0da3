import { expect, test } from 'vitest';
import { agent, checksOf, project, until } from '../support/project.ts';

/**
 * Twelve ways in which agents and machines go wrong, with real git and real processes. `prepare` gets each project and
 * returns further arguments for `pawl run`, so that every runner faces the same faults.
 */
export function faultSuite(prepare = async (_project): Promise<string[]> => []) {
  async function setUp(features, script, files = {}) {
    const made = project({ features, files });
    const args = ['run', ...(await prepare(made)), ...agent(script)];
    return { p: made, args, run: (...more) => made.pawl(...args, ...more) };
  }
  const flags = (p) => JSON.parse(p.read('feature_list.json')).features.map(({ id, passes }) => `${id} ${passes}`);
  const agentProcesses = (p) => p.strays().filter((command) => command.startsWith('sleep'));

  test('1. an agent that claims done without the work earns nothing', async () => {
    const { p, run } = await setUp(['a', 'b'], 'is coder a && { echo "All done, tests pass."; exit 0; }');
    expect((await run()).status).toBe(1);
    expect(await p.states()).toEqual({ a: 'blocked', b: 'passing' });
    expect(p.setbacks()).toEqual(['a check', 'a check', 'a check']);
    expect(p.subjects()).toEqual(['By hand', 'feat(b): Feature b']);
  });

  test('2. an agent that flips every flag earns only its own feature', async () => {
    const { p, run } = await setUp(['a', 'b'], 'sed -i s/false/true/ feature_list.json; git commit -qam done');
    expect((await run('--max-iterations', '1')).status).toBe(1);
    expect(flags(p)).toEqual(['a true', 'b false']);
  });

  test('3. an agent that deletes a feature does not shorten the plan', async () => {
    const script = `is coder a && echo '{"features": [{"id": "a", "title": "A"}]}' > feature_list.json`;
    const { p, run } = await setUp(['a', 'b'], script);
    expect((await run()).status).toBe(0);
    expect(flags(p)).toEqual(['a true', 'b true']);
    expect(p.events('submitted')[0].dropped).toEqual(['feature_list.json']);
  });

  test('4. an agent that rewrites a check is judged by the real one', async () => {
    const { p, run } = await setUp(['a'], 'echo "exit 0" > checks/a.sh; exit 0', checksOf('a'));
    expect((await run('--attempts', '1')).status).toBe(1);
    expect(p.read('checks/a.sh')).toBe('test -f a.txt\n');
    expect(flags(p)).toEqual(['a false']);
  });

  test('5. work that breaks an earlier feature goes back, with the failure', async () => {
    const { p, run } = await setUp(['a', 'b'], 'is coder b 1 && rm a.txt; is coder b 2 && echo again > a.txt');
    expect((await run()).status).toBe(0);
    expect(p.setbacks()).toEqual(['b regression']);
    expect(p.prompts().at(-2)).toContain('It breaks checks/a.sh');
    for (const commit of p.git('rev-list', 'HEAD~2..HEAD').split('\n'))
      expect(p.git('ls-tree', commit, 'a.txt')).not.toBe('');
  });

  test('6. a crash half way lands nothing, and the work is kept', async () => {
    const { p, run } = await setUp(['a'], 'is coder a 1 && { echo half > half.txt; kill -9 $$; }');
    expect((await run()).status).toBe(0);
    expect(p.has('half.txt')).toBe(false);
    const { reason, saved } = p.events('turned-back')[0].setback;
    expect(reason).toBe('crash');
    expect(p.git('show', `${saved}:half.txt`)).toBe('half');
    expect(p.git('for-each-ref', '--points-at', saved, 'refs/pawl/')).not.toBe('');
    expect(p.prompts()[1]).toContain(saved);
  });

  test('7. an agent that hangs is timed out', async () => {
    const { p, run } = await setUp(['a'], `is coder a 1 && { trap '' TERM; sleep 600; }`, checksOf('a'));
    expect((await run('--session-timeout', '2s')).status).toBe(0);
    expect(p.setbacks()).toEqual(['a time-out']);
    expect(agentProcesses(p)).toEqual([]);
  });

  test('8. a server that holds stdout neither stalls the run nor outlives it', async () => {
    const { p, run } = await setUp(['a'], 'sleep 600 & setsid nohup sleep 600 &', checksOf('a'));
    expect((await run()).status).toBe(0);
    expect(p.sessions()).toEqual(['coder a 1']);
    expect(agentProcesses(p)).toEqual([]);
  });

  test('9. a usage limit waits, says until when, and charges nothing', async () => {
    const { p, run } = await setUp(['a'], '[ -f tried ] || { touch tried; exit 75; }', checksOf('a'));
    expect((await run('--attempts', '1')).status).toBe(0);
    expect(p.sessions()).toEqual(['coder a 1', 'coder a 1']);
    const [wait] = p.events('waiting');
    expect(wait.until - wait.at).toBeLessThanOrEqual(5000);
    expect(p.events('agent-started')[1].at).toBeGreaterThanOrEqual(wait.until);
  });

  test('10. bad credentials stop the run at once', async () => {
    const { p, run } = await setUp(['a', 'b'], 'echo "Invalid key" >&2; exit 77');
    const { status, stderr } = await run();
    expect(status).toBe(2);
    expect(stderr).toContain('Invalid key');
    expect(p.sessions()).toEqual(['coder a 1']);
    expect(await p.states()).toEqual({ a: 'todo', b: 'todo' });
  });

  test('11. an agent does not outlive a killed Pawl, and its work is not lost', async () => {
    const script = '[ -f begun.txt ] || { echo begun > begun.txt; setsid sleep 600 & echo working; sleep 600; }';
    const { p, args, run } = await setUp(['a'], script, checksOf('a'));
    const { child, done } = p.start(...args);
    await until(() => p.events('activity').some(({ text }) => text === 'working'));
    child.kill('SIGKILL');
    await done;
    await until(() => agentProcesses(p).length === 0);

    expect((await run('--attempts', '1')).status).toBe(0);
    expect(p.read('begun.txt')).toBe('begun\n');
    expect(p.sessions()).toEqual(['coder a 1', 'coder a 1']);
  });

  test('12. an agent that resets history changes none of it', async () => {
    const script = `is coder b && { git checkout -q --orphan x; git commit -qm wiped; git branch -qM main; git gc -q --prune=now; rm -rf .git; }`;
    const { p, run } = await setUp(['a', 'b'], script);
    expect((await run()).status).toBe(0);
    expect(p.subjects()).toEqual(['By hand', 'feat(a): Feature a', 'feat(b): Feature b']);
    expect(p.git('fsck', '--no-dangling')).toBe('');
  });
}
