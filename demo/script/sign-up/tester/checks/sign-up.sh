#!/usr/bin/env bash
set -euo pipefail

exec node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { newVisitor } from './checks/_visitor.js';

const { reader, visit } = newVisitor();
assert.ok((await visit('/sign-up', reader)).includes(reader.email), 'signing up opens the list');
console.log('ok - 1: signing up opens the list');

assert.ok(!(await visit('/sign-out', {})).includes(reader.email), 'signing out closes it');
assert.match(await visit('/sign-in', { ...reader, password: 'not the password' }), /Wrong email or password/);
assert.match(await visit('/sign-in', reader), /Your reading list/);
console.log('ok - 2: only the right password signs in');

const stored = readFileSync(`${process.env.DATA_DIR}/nightstand.json`, 'utf8');
assert.ok(stored.includes(reader.email) && !stored.includes(reader.password), 'the password is not stored');
console.log('ok - 3: the password is not stored');
END
