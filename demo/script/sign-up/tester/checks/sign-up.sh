#!/usr/bin/env bash
set -euo pipefail

exec node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';

const { APP_URL, DATA_DIR } = process.env;
const reader = { email: `reader-${randomUUID()}@example.com`, password: randomUUID() };
let cookie = '';

/** Posts a form, or gets a page, and follows redirects as a browser would. */
async function visit(path, form) {
  const request = { method: form ? 'POST' : 'GET', body: form && new URLSearchParams(form), headers: { cookie } };
  const response = await fetch(APP_URL + path, { ...request, redirect: 'manual' });
  cookie = response.headers.get('set-cookie')?.split(';')[0] ?? cookie;
  return response.headers.has('location') ? visit(response.headers.get('location')) : response.text();
}

assert.ok((await visit('/sign-up', reader)).includes(reader.email), 'signing up opens the list');
console.log('ok - 1: signing up opens the list');

assert.ok(!(await visit('/sign-out', {})).includes(reader.email), 'signing out closes it');
assert.match(await visit('/sign-in', { ...reader, password: 'not the password' }), /Wrong email or password/);
assert.match(await visit('/sign-in', reader), /Your reading list/);
console.log('ok - 2: only the right password signs in');

const stored = readFileSync(`${DATA_DIR}/nightstand.json`, 'utf8');
assert.ok(stored.includes(reader.email) && !stored.includes(reader.password), 'the password is not stored');
console.log('ok - 3: the password is not stored');
END
