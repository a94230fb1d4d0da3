import { expect, test } from 'vitest';
import { troubleOf } from '../../src/agents/trouble.ts';

const credential = { url: new URL('https://models.example'), variable: 'THE_KEY' };
const classify = (status, error, headers = {}) => troubleOf(status, headers, JSON.stringify({ error }), credential);

test.each([
  ['refused', 401, { type: 'authentication_error', message: 'invalid x-api-key' }],
  ['refused', 400, { type: 'invalid_request_error', message: 'Your credit balance is too low to access the API.' }],
  ['refused', 429, { code: 'insufficient_quota', message: 'You exceeded your current quota.' }],
  ['refused', 400, { code: 400, message: 'API key not valid. Please pass a valid API key.' }],
  ['refused', 404, { type: 'not_found_error', message: 'model: opsu' }],
  ['limit', 429, { type: 'rate_limit_error', message: 'Slow down.' }],
  ['limit', 529, { type: 'overloaded_error', message: 'Overloaded' }],
  ['context-full', 400, { type: 'invalid_request_error', message: 'prompt is too long: 210000 tokens' }],
  ['context-full', 400, { code: 'context_length_exceeded', message: 'Your input is too long.' }],
  ['crashed', 400, { type: 'invalid_request_error', message: 'tools.3.name is not valid' }],
  ['crashed', 404, 'No such page'],
])('the session is %s after a %i with %j', (kind, status, error) => {
  expect(classify(status, error).kind).toBe(kind);
});

test("a gateway's error page is an outage with no known end", () => {
  expect(troubleOf(502, {}, '<h1>Bad\ngateway</h1>', credential)).toEqual({
    kind: 'limit',
    detail: 'models.example answered 502: <h1>Bad gateway</h1>',
    until: undefined,
  });
});

test('a limit lasts as long as retry-after says', () => {
  expect(classify(429, {}, { 'retry-after': '600' }).until).toBeCloseTo(Date.now() + 600_000, -4);
});
