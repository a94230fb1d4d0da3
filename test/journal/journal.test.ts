import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Journal, readState } from '../../src/journal/journal.ts';
import { agent, project } from '../support/project.ts';

function folderWith(text) {
  const folder = join(project().root, 'pawl');
  mkdirSync(folder);
  writeFileSync(join(folder, 'journal.jsonl'), text);
  return folder;
}

test('a journal of a newer format is refused, not misread', () => {
  expect(() => readState(folderWith('{"type":"run-started","format":3,"version":"9.0.0"}\n'))).toThrow(
    /Pawl 9\.0\.0, which is newer/,
  );
});

test('a line that is longer than the read buffer is read whole', () => {
  const text = 'é'.repeat(3_000_000);
  expect(readState(folderWith(`${JSON.stringify({ type: 'note', id: '1', text })}\n`)).notes[0].text).toHaveLength(
    text.length,
  );
});

test('only one process holds a journal, until it lets go', async () => {
  const folder = folderWith('');
  const first = await Journal.open(folder, 0);
  expect(await Journal.open(folder, 0)).toBeUndefined();
  first.close();
  const second = await Journal.open(folder, 0);
  expect(second).toBeDefined();
  second.close();
});

test('run --json prints the journal, one event a line', async () => {
  const p = project({ features: ['a'] });
  const { status, stdout } = await p.pawl('run', '--json', ...agent());
  expect(status).toBe(0);
  expect(stdout).toBe(p.read('.git/pawl/journal.jsonl'));
});
