import { join } from 'node:path';
import { Agent, request } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { credentialFor } from '../../src/agents/credentials.ts';
import { ModelRelay } from '../../src/sandbox/model-relay.ts';
import { failure, KEY, scriptModel } from '../support/model.ts';
import { project } from '../support/project.ts';

/** A relay to a model that gives these replies, one for each call. */
async function relayTo(...replies) {
  const app = project();
  const model = await scriptModel(app, () => [replies.shift()]);
  const session = new AbortController();
  const credential = credentialFor({ name: 'claude', provider: 'anthropic' }, app.env);
  const relay = new ModelRelay(credential, new Agent(), session.signal, () => session.abort());
  const { socket, token } = await relay.open(join(app.root, 'model'));
  onTestFinished(() => relay.close());

  const call = async (key = token, path = '/v1/messages') => {
    const { statusCode, body } = await request(`http://relay${path}`, {
      method: 'POST',
      headers: { 'x-api-key': key },
      body: '{"messages": []}',
      dispatcher: new Agent({ connect: { socketPath: socket } }),
    });
    return { status: statusCode, text: await body.text() };
  };
  return { relay, model, session, call };
}

test('only the stand-in gets through, and only while its session lasts', async () => {
  const { model, session, call } = await relayTo();

  expect(await call('another')).toMatchObject({ status: 403 });
  expect(await call()).toMatchObject({ status: 200 });
  session.abort();
  expect(await call()).toMatchObject({ status: 403 });
  expect(model.calls.map(({ headers }) => headers['x-api-key'])).toEqual([KEY]);
});

test('the key opens the model, and nothing else in the account', async () => {
  const { model, call } = await relayTo();

  expect(await call(undefined, '/v1/files?then=/messages')).toMatchObject({ status: 404 });
  expect(model.calls).toEqual([]);
});

test('a short limit is left to the agent, and forgotten once a call succeeds', async () => {
  const { relay, session, call } = await relayTo(failure(429, { message: 'Slow down.' }, { 'retry-after': '5' }));

  await call();
  expect(relay.trouble).toMatchObject({ kind: 'limit' });
  expect(session.signal.aborted).toBe(false);
  await call();
  expect(relay.trouble).toBeUndefined();
});

test('a refusal ends the session, and does not bring the key in with it', async () => {
  const { relay, session, call } = await relayTo(failure(401, { message: `${KEY} is wrong.` }));

  expect((await call()).text).toContain('[the key] is wrong.');
  expect(relay.trouble).toMatchObject({ kind: 'refused' });
  expect(session.signal.aborted).toBe(true);
});
