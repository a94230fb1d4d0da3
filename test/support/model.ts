/** A scripted model on loopback, for real agent programs to talk to. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { DIALECTS } from './model-dialects.ts';

/** The key that the tests give Pawl. */
export const KEY = 'sk-test-4f1c9a7e2b6d8035';

const EMPTY_DELTA = { type: 'content_block_delta', index: 0, delta: { type: 'input_json_delta', partial_json: '' } };

/** Agents name their shell tool, and its arguments, in their own ways. */
const SHELLS = {
  Bash: (command) => ({ command }),
  bash: (command) => ({ command, description: 'Run a command' }),
  exec_command: (cmd) => ({ cmd }),
  run_shell_command: (command) => ({ command }),
};

/** A call of the tool whose name ends like this, whatever the agent has put in front of it. */
export const use = (tool, input = {}) => ({ tool, input });

export const shell = (command) => (call) => {
  const name = call.tools.find((tool) => tool in SHELLS);
  return use(name, SHELLS[name](command));
};

/** Several calls in one turn. */
export const together =
  (first, ...others) =>
  async (call) => ({
    ...(await replyTo(call, first)),
    others: await Promise.all(others.map((step) => replyTo(call, step))),
  });

/** The same reply, to a request of this many tokens. */
export const costing = (tokens, step) => async (call) => ({ ...(await replyTo(call, step)), tokens });

export const failure = (status, error, headers = {}) => ({ status, error: { code: status, ...error }, headers });

/** An error that comes inside a stream whose status is 200. */
export const streaming = (...events) => ({ events });

const replyTo = (call, step) => (typeof step === 'function' ? step(call) : step);

/**
 * Points the project at a model that follows `script`, which gives the steps of the session that a call belongs to.
 * A step is a reply, or a function from the call to one. After its last step, the model ends its turn.
 */
export async function scriptModel(project, script) {
  const calls = [];
  const server = createServer(async (request, response) => {
    const body = await readText(request);
    const dialect = DIALECTS.find(({ path }) => path.test(request.url));
    if (!dialect) return response.writeHead(404).end();
    const call = {
      ...dialect.read(JSON.parse(body), request.url),
      role: /# You are (?:a|the) (\w+)/.exec(body)?.[1],
      feature: /## (?:Your|The) feature\\n\\n([\w-]+):/.exec(body)?.[1],
      headers: request.headers,
      body,
      at: Date.now(),
    };
    calls.push(call);

    const step = script(call)?.[call.results.length] ?? { text: 'Done.' };
    const reply = { tokens: 1000, ...(await replyTo(call, step)) };
    if (reply.status) {
      response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
      return response.end(JSON.stringify({ type: 'error', error: reply.error }));
    }
    const named = ({ tool, ...rest }) => ({
      ...rest,
      tool: tool && (call.tools.find((name) => name.endsWith(tool)) ?? tool),
    });
    response.writeHead(200, { 'content-type': 'text/event-stream', ...reply.headers });
    for (const event of reply.events ?? dialect.write({ ...named(reply), others: reply.others?.map(named) }, call)) {
      // A slow model sends something now and then, without finishing what it is saying.
      for (let beat = 0; event.type === 'content_block_stop' && beat < (reply.seconds ?? 0); beat++) {
        response.write(`event: content_block_delta\ndata: ${JSON.stringify(EMPTY_DELTA)}\n\n`);
        await sleep(1000);
      }
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());

  const url = `http://127.0.0.1:${server.address().port}`;
  Object.assign(project.env, {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: KEY,
    OPENAI_BASE_URL: `${url}/v1`,
    OPENAI_API_KEY: KEY,
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: KEY,
  });
  return {
    calls,
    /** What the tools had answered by this role's latest call. */
    resultsOf: (role) => calls.findLast((call) => call.role === role).results,
  };
}
