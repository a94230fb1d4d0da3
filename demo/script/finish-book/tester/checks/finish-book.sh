#!/usr/bin/env bash
set -euo pipefail

exec node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { newVisitor } from './checks/_visitor.js';

const { reader, visit } = newVisitor();
await visit('/sign-up', reader);
const [read, ...unread] = ['The Odyssey', 'Jane Eyre', 'Middlemarch'].map((title) => `${title}, of ${reader.email}`);
for (const title of [...unread, read]) await visit('/books', { title });

const [, id] = /"\/books\/finish">.*?value="(.+?)"/s.exec((await visit('/')).split(read)[1]) ?? [];
assert.ok(id, 'the book has a Finish button');
const page = await visit('/books/finish', { id });
const [toRead, finished] = page.split('<h2>Finished</h2>');
assert.ok(finished.includes(read) && !toRead.includes(read), 'the book has moved');
assert.ok(unread.every((title) => toRead.includes(title)), 'the others stay');
console.log('ok - 1: Finish moves the book to the other shelf');

assert.match(page, /1 of 3 finished/);
console.log('ok - 2: the page counts the finished books');
END
