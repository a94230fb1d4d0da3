import { expect, test } from 'vitest';
import { addedNotes, noteOf, appendNote } from '../../src/project/notes.ts';

test.each([
  ['appended', 'one\n', 'one\none\ntwo\n', 'one\ntwo'],
  ['put on top', 'one\n', 'two\none\n', 'two'],
  ['written with other line ends', 'one\r\n', 'one\ntwo\n', 'two'],
  ['deleted', 'one\n', '', ''],
])('of notes that were %s, only the new lines are taken', (_, before, after, added) => {
  expect(addedNotes(before, after)).toBe(added);
});

test("a note follows the file's line ends, and can be found again", () => {
  const notes = appendNote(appendNote('Old\r\nnotes', 'a: First', 'x\ny'), 'ab: Second', 'z');
  expect(notes).toBe('Old\r\nnotes\r\n\r\n## a: First\r\nx\r\ny\r\n\r\n## ab: Second\r\nz\r\n');
  expect(['a', 'b'].map((id) => noteOf({ notes, plan: { byId: new Set(['a', 'ab']) } }, id))).toEqual([
    '## a: First\r\nx\r\ny',
    undefined,
  ]);
});

test("a note's own headings do not cut it short", () => {
  const notes = appendNote(appendNote('', 'a: First', 'x\n## Caveat: slow\ny'), 'b: Second', 'z');
  expect(noteOf({ notes, plan: { byId: new Set(['a', 'b']) } }, 'a')).toBe('## a: First\nx\n## Caveat: slow\ny');
});

test('a note that brings its heading gets no second one', () => {
  expect(appendNote('', 'a: First', '## a: First\nx')).toBe('## a: First\nx\n');
});
