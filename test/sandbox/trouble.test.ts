import { expect, test } from 'vitest';
import { resetOf } from '../../src/sandbox/relay/reset-time.ts';
import { troubleOf } from '../../src/sandbox/relay/trouble.ts';

const credential = { url: new URL('https://models.example'), variable: 'THE_KEY' };
const classify = (status, error, headers = {}) => troubleOf(status, headers, JSON.stringify({ error }), credential);

test.each([
  ['refused', 401, { type: 'authentication_error', message: 'invalid x-api-key' }],
  ['refused', 400, { type: 'invalid_request_error', message: 'Your credit balance is too low to access the API.' }],
  ['refused', 429, { code: 'insufficient_quota', message: 'You exceeded your current quota.' }],
  ['refused', 400, { code: 400, message: 'API key not valid. Please pass a valid API key.' }],
  ['refused', 404, { type: 'not_found_error', message: 'model: opsu' }],
  ['refused', 400, { message: 'You have reached your specified workspace API usage limits.' }],
  ['refused', 429, { type: 'rate_limit_error', details: { error_code: 'enforced_spend_limit_reached' } }],
  ['refused', 400, { code: 'billing_hard_limit_reached' }],
  [
    'refused',
    429,
    { code: 'rate_limit_exceeded', message: 'Request too large for gpt-5 in org on tokens per min (TPM)' },
  ],
  [
    'refused',
    429,
    { code: 429, message: 'Quota exceeded for metric: requests, limit: 0, model: x. Please retry in 49s.' },
  ],
  ['refused', 429, { code: 429, message: 'Your project has exceeded its monthly spending cap.' }],
  ['refused', 400, { code: 400, status: 'FAILED_PRECONDITION', message: 'User location is not supported.' }],
  [
    'limit',
    429,
    { code: 429, message: 'You exceeded your current quota. Quota exceeded for metric: requests, limit: 10' },
  ],
  ['limit', 429, { code: 'rate_limit_exceeded', message: 'Rate limit reached on tokens per min (TPM): Limit 30000' }],
  ['context-full', 400, { message: 'input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000' }],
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

const NOW = Date.parse('2027-01-04T20:00:00Z');

test.each([
  [600, { 'retry-after': '600' }, ''],
  [60, { 'retry-after': 'Mon, 04 Jan 2027 20:01:00 GMT' }, ''],
  [1.5, { 'retry-after-ms': '1500', 'retry-after': '2' }, ''],
  [30, { 'anthropic-ratelimit-tokens-remaining': '0', 'anthropic-ratelimit-tokens-reset': '2027-01-04T20:00:30Z' }, ''],
  [360, { 'x-ratelimit-remaining-requests': '0', 'x-ratelimit-reset-requests': '6m0s' }, ''],
  [3725, {}, 'Please try again in 1h2m5s.'],
  [0.25, {}, 'Please try again in 250ms.'],
  [49, {}, '{"retryDelay": "49s"}'],
  [12 * 3600, {}, '{"quotaId": "GenerateRequestsPerDayPerProject", "retryDelay": "5s"}'],
  [NaN, { 'x-ratelimit-remaining-requests': '9', 'x-ratelimit-reset-requests': '6m0s', 'retry-after': 'soon' }, ''],
])('a limit lasts %f s after %j %s', (seconds, headers, body) => {
  expect((resetOf(headers, body, NOW) - NOW) / 1000).toBe(seconds);
});
