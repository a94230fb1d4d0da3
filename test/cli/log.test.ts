import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { transcriptLines } from '../../src/views/terminal/transcript.ts';
import { agent, checksOf, Project } from '../support/project.ts';

vi.stubEnv('FORCE_COLOR', '0');

const app = new Project();

beforeAll(async () => {
  app.fill({ features: ['search', { id: 'old', passes: true }], files: checksOf('search') });
  await app.pawl('run', '--trust-claims', ...agent('if is coder search 1; then echo "All done"; touch x; exit; fi'));
}, 60_000);
afterAll(() => app.remove());

test('lists the sessions with their outcomes', async () => {
  expect((await app.pawl('log')).stdout).toMatch(
    /coder +search +1 .*✗ Its check fails.*\n.*gate +search .*✗.*\n.*coder +search +2 .*✓ landed\n.*gate +search .*✓ green/,
  );
  const { sessions } = JSON.parse((await app.pawl('log', '--json')).stdout);
  expect(sessions.map(({ outcome }) => outcome.kind)).toEqual(['turned-back', 'landed']);
});

test("shows each attempt's transcript, why it was turned back, and the ref that keeps its tree", async () => {
  const { stdout } = await app.pawl('log', 'search');
  expect(stdout).toMatch(/attempt 1.*All done.*Its check fails.*attempt 2.*Landed/s);
  expect(app.git('ls-tree', '--name-only', /tree: (\S+)/.exec(stdout)[1]).split('\n')).toContain('x');
  const { sessions } = JSON.parse((await app.pawl('log', 'search', '--json')).stdout);
  expect(sessions[0].transcript.at(-1).text).toContain('All done');
});

test.each(['old', 'plan'])('%s is known, though it had no session', async (id) => {
  expect(await app.pawl('log', id)).toMatchObject({ status: 0, stdout: `${id} has had no session.\n` });
});

test.for(['log', 'verify', 'retry'])('%s refuses an unknown id, with the nearest one', async (command) => {
  const stderr = expect.stringContaining(`Did you mean search?\nTo see the ids, type: pawl status -C ${app.dir}\n`);
  expect(await app.pawl(command, 'serach')).toMatchObject({ status: 2, stdout: '', stderr });
});

test('output is joined before it is made plain', () => {
  const pieces = ['one \u001B[3', '1mline\n'].map((text) => ({ kind: 'output' as const, text }));
  expect(transcriptLines(pieces, { width: 80 })).toEqual(['│   one line']);
});

test('a screen gets both ends of a long result, and a pipe all of it', () => {
  const entries = [{ kind: 'result' as const, text: Array.from({ length: 100 }, (_, n) => n).join('\n') }];
  expect(transcriptLines(entries, { width: 80, abridged: true }).join('\n')).toMatch(/0\n.*… 92 lines ….*99$/s);
  expect(transcriptLines(entries, { width: 80 })).toHaveLength(100);
});
