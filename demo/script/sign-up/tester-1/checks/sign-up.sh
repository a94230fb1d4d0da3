#!/usr/bin/env bash
set -euo pipefail

exec node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { newVisitor } from './checks/_visitor.js';

const { reader, visit } = newVisitor();
assert.ok((await visit('/sign-up', reader)).includes(reader.email), 'signing up opens the list');
console.log('ok - 1: signing up opens the list');

assert.ok(!(await visit('/sign-out', {})).includes(reader.email), 'signing out closes it');
assert.match(await visit('/sign-in', { ...reader, password: 'not the password' }), /Wrong email or password/);
assert.match(await visit('/sign-in', reader), /Your reading list/);
console.log('ok - 2: only the right password signs in');
END
