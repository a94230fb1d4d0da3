import { expect, test } from 'vitest';
import { mergeManifest } from '../../src/repo/manifests.ts';

async function merged(...sides) {
  const text = await mergeManifest('web/package-lock.json', async () =>
    sides.map((packages) => Buffer.from(JSON.stringify({ packages }))),
  );
  return text && JSON.parse(text).packages;
}

test('additions and removals from both sides are kept', async () => {
  const one = { version: '1' };
  expect(await merged({ old: one }, { old: one, b: one }, { a: one })).toEqual({ a: one, b: one });
});

test('a package is only for development if both sides say so', async () => {
  expect(await merged({}, { a: { version: '1', dev: true } }, { a: { version: '1' } })).toEqual({
    a: { version: '1' },
  });
});

test('two versions of one package need judgement', async () => {
  expect(await merged({}, { a: { version: '1' } }, { a: { version: '2' } })).toBeUndefined();
});
