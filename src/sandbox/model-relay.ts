import { randomBytes } from 'node:crypto';
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from 'node:http';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { Dispatcher } from 'undici';
import type { Credential } from '../agents/credentials.ts';
import { troubleOf, type Trouble } from '../agents/trouble.ts';
import { messageOf } from '../errors.ts';
import { listen } from '../system/sockets.ts';
import type { ModelRoute } from '../worker/protocol.ts';

/** Up to this long, the agent's own retries are better than a new session, which would have lost its context. */
const PATIENCE_MS = 60_000;
const HOP_BY_HOP = /^(host|connection|keep-alive|transfer-encoding|expect|upgrade|content-length|accept-encoding)$/;
const MODEL_CALL = /(\/messages|\/responses|\/completions|generateContent)$/i;
/** The key may open far more than a model, such as the account's stored files. */
const HARMLESS_CALL = /^(POST \S*count_?tokens|GET \S*\/models(\/[\w.:-]+)?)$/i;

/**
 * One session's way to its model. The agent holds a stand-in, and the real key is added here, outside the sandbox.
 * Seeing every status also tells limits and bad keys apart in the same way for all agents, some of which hide them.
 */
export class ModelRelay {
  /** What was wrong with the latest model call, if anything. */
  trouble?: Trouble;
  readonly #token = `pawl-${randomBytes(16).toString('hex')}`;
  readonly #credential: Credential;
  readonly #dispatcher: Dispatcher;
  readonly #closed: AbortSignal;
  readonly #giveUp: () => void;
  readonly #server: Server = createServer((request, response) => void this.#relay(request, response));
  #limitedSince?: number;

  /** After `closed`, no further call goes out. `giveUp` is called when there is no point in the session going on. */
  constructor(credential: Credential, dispatcher: Dispatcher, closed: AbortSignal, giveUp: () => void) {
    this.#credential = credential;
    this.#dispatcher = dispatcher;
    this.#closed = closed;
    this.#giveUp = giveUp;
  }

  async open(socket: string): Promise<ModelRoute> {
    await listen(this.#server, { path: socket });
    const { variable, urlVariable, url } = this.#credential;
    return { socket, urlVariable, path: url.pathname.replace(/\/$/, ''), keyVariable: variable, token: this.#token };
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { secret, url } = this.#credential;
    const headers = forwardable(request.headers);
    const keyed = Object.keys(headers).filter(
      (name) => /^(authorization|x-(goog-)?api-key)$/.test(name) && headers[name]!.includes(this.#token),
    );
    if (keyed.length === 0 || this.#closed.aborted || !request.url?.startsWith('/'))
      return void response.writeHead(403).end();
    for (const name of keyed) headers[name] = String(headers[name]).replace(this.#token, () => secret);

    const [path = ''] = request.url.split('?');
    const isModelCall = request.method === 'POST' && MODEL_CALL.test(path);
    if (!isModelCall && !HARMLESS_CALL.test(`${request.method} ${path}`)) return void response.writeHead(404).end();
    const hangUp = new AbortController();
    response.on('close', () => hangUp.abort());
    try {
      const body = await buffer(request);
      const reply = await this.#dispatcher.request({
        origin: url.origin,
        path: request.url,
        method: request.method!,
        headers,
        body: body.length > 0 ? body : null,
        signal: hangUp.signal,
      });
      response.writeHead(reply.statusCode, forwardable(reply.headers));
      if (reply.statusCode < 400) {
        if (isModelCall) this.#note(undefined);
        return await pipeline(reply.body, response);
      }
      // Some services quote the key that they turned down.
      const text = (await reply.body.text()).replaceAll(secret, '[the key]');
      if (isModelCall) this.#note(troubleOf(reply.statusCode, reply.headers, text, this.#credential));
      response.end(text);
    } catch (error) {
      if (hangUp.signal.aborted && !response.errored) return;
      if (isModelCall) this.#note({ kind: 'limit', detail: `${url.host} cannot be reached: ${messageOf(error)}` });
      if (response.headersSent) response.destroy();
      else response.writeHead(502).end();
    }
  }

  #note(trouble: Trouble | undefined): void {
    if (this.#closed.aborted) return;
    this.trouble = trouble;
    if (trouble?.kind === 'limit') {
      this.#limitedSince ??= Date.now();
      if ((trouble.until ?? Date.now()) - this.#limitedSince > PATIENCE_MS) this.#giveUp();
    } else {
      this.#limitedSince = undefined;
      if (trouble?.kind === 'refused' || trouble?.kind === 'context-full') this.#giveUp();
    }
  }
}

function forwardable(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));
}
