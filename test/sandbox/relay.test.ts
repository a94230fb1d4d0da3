import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { calcPrice } from '@pydantic/genai-prices';
import { Agent, request } from 'undici';
import { describe, expect, onTestFinished, test } from 'vitest';
import { credentialFor } from '../../src/agents/credentials.ts';
import { Meter } from '../../src/sandbox/relay/meter.ts';
import { ModelRelay } from '../../src/sandbox/relay/relay.ts';
import { KEY } from '../support/model.ts';
import { project, serve, until } from '../support/project.ts';

const json =
  (body, status = 200, headers = {}) =>
  (response) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));

const eventsOf = (events) =>
  events.map((event) => (typeof event === 'string' ? event : `data: ${JSON.stringify(event)}\n\n`)).join('');

/** Byte by byte, so that events and characters are split between chunks. */
const stream =
  (...events) =>
  async (response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const byte of Buffer.from(eventsOf(events)))
      await new Promise((sent) => response.write(Buffer.of(byte), sent));
    response.end();
  };

/** A relay to a model that gives these replies, one for each call. */
async function relayTo(replies, env = { ANTHROPIC_API_KEY: KEY }) {
  const calls = [];
  const port = await serve(async (incoming, response) => {
    calls.push({ headers: incoming.headers, body: JSON.parse(await readText(incoming)) });
    await (replies.shift() ?? json({}))(response);
  });
  const session = new AbortController();
  const credential = credentialFor(
    { name: 'claude', provider: 'anthropic' },
    { ...env, ANTHROPIC_BASE_URL: `http://127.0.0.1:${port}` },
  );
  const costs = [];
  const meter = new Meter(true, (cost) => costs.push(cost));
  const relay = new ModelRelay({
    credential,
    dispatcher: new Agent(),
    meter,
    closed: session.signal,
    giveUp: () => session.abort(),
  });
  const { socket, token } = await relay.open(join(project().root, 'model'));
  onTestFinished(() => relay.close());

  const send = ({ key = token, path = '/v1/messages', body = {} } = {}) =>
    request(`http://relay${path}`, {
      method: 'POST',
      headers: { 'x-api-key': key },
      body: JSON.stringify(body),
      dispatcher: new Agent({ connect: { socketPath: socket } }),
    });
  const call = async (options) => {
    const { statusCode, body } = await send(options);
    return { status: statusCode, text: await body.text() };
  };
  const cost = async () => (await relay.close(), costs.at(-1));
  return { relay, meter, calls, session, send, call, cost };
}

describe('the key', () => {
  test('only the stand-in gets through, and only while its session lasts', async () => {
    const { relay, calls, session, call } = await relayTo([]);
    expect(await call({ key: 'another' })).toMatchObject({ status: 403 });
    expect(await call()).toMatchObject({ status: 200 });
    session.abort();
    expect(await call()).toMatchObject({ status: 403 });
    expect(calls.map(({ headers }) => headers['x-api-key'])).toEqual([KEY]);
    expect(relay.trouble).toEqual({ kind: 'interrupted' });
  });

  test('opens the model, and nothing else in the account', async () => {
    const { calls, call } = await relayTo([]);
    expect(await call({ path: '/v1/files?then=/messages' })).toMatchObject({ status: 404 });
    expect(calls).toEqual([]);
  });

  test("a token goes as a bearer, however the agent sent the stand-in, with the gateway's headers", async () => {
    const env = { ANTHROPIC_AUTH_TOKEN: KEY, ANTHROPIC_CUSTOM_HEADERS: 'X-Team: shop\r\nX-Route: a: b\n' };
    const { calls, call } = await relayTo([], env);
    await call();
    expect(calls[0].headers).toMatchObject({ authorization: `Bearer ${KEY}`, 'x-team': 'shop', 'x-route': 'a: b' });
    expect(calls[0].headers).not.toHaveProperty('x-api-key');
  });

  test.each([
    [{ CLAUDE_CODE_OAUTH_TOKEN: 'sk-ant-oat01-x' }, /ANTHROPIC_API_KEY is not set.*subscription/],
    [{ ANTHROPIC_AUTH_TOKEN: 'sk-ant-oat01-x' }, /subscription/],
    [{ ANTHROPIC_API_KEY: 'sk-“x”' }, /Copy the key again/],
    [{ ANTHROPIC_API_KEY: KEY, ANTHROPIC_CUSTOM_HEADERS: 'no colon' }, /ANTHROPIC_CUSTOM_HEADERS/],
  ])('%j is refused', (env, message) => {
    expect(() => credentialFor({ name: 'claude', provider: 'anthropic' }, env)).toThrow(message);
  });

  test.each([
    json({ error: { message: `${KEY} is wrong.` } }, 401),
    stream({ type: 'error', error: { type: 'authentication_error', message: `${KEY} is wrong.` } }),
  ])('a refusal ends the session, and does not bring the key in with it', async (reply) => {
    const { relay, session, call } = await relayTo([reply]);
    await call();
    expect(relay.trouble).toMatchObject({ kind: 'refused', detail: expect.stringContaining('[the key] is wrong.') });
    expect(session.signal.aborted).toBe(true);
  });
});

const CLAUDE = 'claude-haiku-4-5';
const GEMINI_PATH = '/v1beta/models/gemini-2.5-flash:streamGenerateContent';
const anthropicUsage = { input_tokens: 100, cache_read_input_tokens: 9000, cache_creation_input_tokens: 900 };
const responsesUsage = { input_tokens: 10_000, input_tokens_details: { cached_tokens: 9000 }, output_tokens: 500 };
const chatUsage = { prompt_tokens: 10_000, prompt_tokens_details: { cached_tokens: 9000 }, completion_tokens: 500 };
const usageMetadata = {
  promptTokenCount: 10_000,
  cachedContentTokenCount: 9000,
  candidatesTokenCount: 200,
  thoughtsTokenCount: 300,
};
const geminiEnd = { candidates: [{ finishReason: 'STOP' }], usageMetadata };
const opening = (model) => ({
  type: 'message_start',
  message: { model, usage: { ...anthropicUsage, output_tokens: 1 } },
});
const closing = {
  type: 'message_delta',
  delta: { stop_reason: 'end_turn' },
  usage: { input_tokens: null, output_tokens: 500 },
};

describe('counting', () => {
  // Dollars for a million tokens that are new, cached, written to the cache and put out.
  const HAIKU = (100 * 1 + 9000 * 0.1 + 900 * 1.25 + 500 * 5) / 1e6;
  const GPT_5 = (1000 * 1.25 + 9000 * 0.125 + 500 * 10) / 1e6;
  const FLASH = calcPrice(
    { input_tokens: 10_000, cache_read_tokens: 9000, output_tokens: 500 },
    'gemini-2.5-flash',
  ).total_price;

  test.each([
    ['Anthropic', '/v1/messages', CLAUDE, json({ usage: { ...anthropicUsage, output_tokens: 500 } }), HAIKU],
    ['Anthropic, streamed', '/v1/messages?beta=true', 'an-alias', stream(opening(CLAUDE), closing), HAIKU],
    ['Responses', '/v1/responses', 'gpt-5', json({ usage: responsesUsage, error: null }), GPT_5],
    [
      'Responses, streamed',
      '/v1/responses',
      'gpt-5',
      stream({ type: 'response.completed', response: { usage: responsesUsage } }),
      GPT_5,
    ],
    ['Chat, through a gateway', '/v1/chat/completions', 'openai/gpt-5', json({ usage: chatUsage }), GPT_5],
    [
      'Gemini, streamed',
      `${GEMINI_PATH}?alt=sse`,
      undefined,
      stream({ usageMetadata: { promptTokenCount: 10_000 } }, geminiEnd),
      FLASH,
    ],
    ['Gemini, as a list', GEMINI_PATH, undefined, json([{ usageMetadata: {} }, geminiEnd]), FLASH],
  ])('%s', async (_, path, model, reply, usd) => {
    const { relay, call, cost } = await relayTo([reply]);
    await call({ path, body: { model } });
    expect(await cost()).toMatchObject({ usd: expect.closeTo(usd, 9), tokens: 0 });
    expect(relay.trouble).toBeUndefined();
  });

  test('a stream of Chat is asked for its usage, and its client sees only what it asked for', async () => {
    const events = [{ choices: [{ delta: { content: 'é' }, finish_reason: 'stop' }] }, 'data: [DONE]\n\n'];
    const { calls, call, cost } = await relayTo([stream(events[0], { choices: [], usage: chatUsage }, events[1])]);
    const { text } = await call({ path: '/v1/chat/completions', body: { model: 'gpt-5', stream: true } });
    expect([text, calls[0].body.stream_options]).toEqual([eventsOf(events), { include_usage: true }]);
    expect((await cost()).usd).toBeCloseTo(GPT_5, 9);
  });

  test('a stream that its client leaves before the usage comes is still counted', async () => {
    let open = true;
    const begun = (response) => {
      response.on('close', () => (open = false));
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write(eventsOf([{ type: 'response.created' }]));
    };
    const { send, cost } = await relayTo([begun]);
    const { body } = await send({ path: '/v1/responses', body: { model: 'gpt-5', input: 'word '.repeat(80_000) } });
    await new Promise((resolve) => body.once('data', resolve));
    body.on('error', () => {}).destroy();
    await until(() => !open);
    expect((await cost()).usd).toBeCloseTo(0.125, 3);
  });

  test('a model with no price costs tokens, until the agent gives a figure that prices all calls to it', async () => {
    const { meter, call, cost } = await relayTo([1, 2, 3].map(() => stream(opening('claude-next'), closing)));
    await call({ body: { model: 'claude-next' } });
    const tokens = 100 + 900 + 9000 / 10 + 500;
    await call({ body: { model: 'claude-next' } });
    meter.noteFigure({ usd: 0.5, tokens });
    await call({ body: { model: 'another' } });
    expect(await cost()).toEqual({ usd: 1, tokens, model: 'claude-next' });
  });

  test("the agent's figure does not count where there is a price", async () => {
    const { meter, call, cost } = await relayTo([stream(opening(CLAUDE), closing)]);
    await call({ body: { model: CLAUDE } });
    meter.noteFigure({ usd: 99 });
    expect((await cost()).usd).toBeCloseTo(HAIKU, 9);
  });
});

describe('errors', () => {
  const failed = (code, message = '') => stream({ type: 'response.failed', response: { error: { code, message } } });

  test.each([
    ['limit', failed('rate_limit_exceeded', 'Please try again in 1.5s.')],
    ['limit', failed('server_is_overloaded')],
    ['refused', failed('insufficient_quota')],
    ['refused', failed('rate_limit_exceeded', 'Request too large for gpt-5 in organization x on tokens per min (TPM)')],
    ['context-full', failed('context_length_exceeded')],
    ['crashed', failed('invalid_prompt')],
    ['refused', stream({ type: 'error', code: 'project_spend_limit_exceeded', message: '' })],
    ['limit', stream(opening(CLAUDE), { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } })],
    ['limit', stream({ candidates: [] }, '{\n "error": {"code": 503, "message": "Overloaded"}\n}\n')],
    ['limit', stream(opening(CLAUDE))],
    ['limit', (response) => response.writeHead(200).write('{', () => response.destroy())],
    ['crashed', stream(opening(CLAUDE), { ...closing, delta: { stop_reason: 'refusal' } })],
    ['crashed', stream({ promptFeedback: { blockReason: 'SAFETY' } })],
    ['context-full', stream(opening(CLAUDE), { ...closing, delta: { stop_reason: 'model_context_window_exceeded' } })],
    [
      undefined,
      stream(opening(CLAUDE), { type: 'content_block_delta', delta: { text: '{"error": "limit: 0"}' } }, closing),
    ],
  ])('%#: after a good call, a status of 200 can mean %s', async (kind, reply) => {
    const { relay, call } = await relayTo([json({}), reply]);
    await call();
    await call().catch(() => {});
    expect(relay.trouble?.kind).toBe(kind);
  });

  test.each([
    ['a request that is turned down', json({ error: { message: 'Something new.' } }, 400), /Something new/],
    ['a web page', (response) => response.end('<html>'), /ANTHROPIC_BASE_URL/],
    ['a redirect', (response) => response.writeHead(301, { location: '/' }).end(), /ANTHROPIC_BASE_URL/],
  ])("%s as a session's only answer is nothing to blame its feature for", async (_, reply, detail) => {
    const { relay, call } = await relayTo([reply]);
    await call();
    expect(relay.trouble).toEqual({ kind: 'refused', detail: expect.stringMatching(detail) });
  });

  test('a short limit is left to the agent, and forgotten once a call succeeds', async () => {
    const { relay, session, call } = await relayTo([json({}, 429, { 'retry-after': '5' })]);
    await call();
    expect([relay.trouble.kind, session.signal.aborted]).toEqual(['limit', false]);
    await call();
    expect(relay.trouble).toBeUndefined();
  });
});
