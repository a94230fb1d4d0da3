#!/usr/bin/env bash
set -euo pipefail

exec node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { newVisitor } from './checks/_visitor.js';

const { reader, visit } = newVisitor();
await visit('/sign-up', reader);
await visit('/books', { title: '<b>Emma</b>', author: 'Jane Austen' });
const list = await visit('/');
assert.ok(list.includes('Emma') && list.includes('Jane Austen'), 'the book is on the list');
assert.ok(!list.includes('<b>'), 'its title is text');
console.log('ok - 1: a title appears as typed, with its author');

const other = newVisitor();
const otherList = await other.visit('/sign-up', other.reader);
const isPrivate = otherList.includes(other.reader.email) && !otherList.includes('Emma');
console.log(`${isPrivate ? 'ok' : 'not ok'} - 2: a reader sees only their own books`);
process.exitCode = isPrivate ? 0 : 1;
END
