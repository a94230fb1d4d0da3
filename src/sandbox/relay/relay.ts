import { randomBytes } from 'node:crypto';
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from 'node:http';
import { buffer } from 'node:stream/consumers';
import pLimit from 'p-limit';
import type { Dispatcher } from 'undici';
import type { Credential } from '../../agents/credentials.ts';
import type { ModelRoute } from '../../protocol/messages.ts';
import { listen } from '../../system/sockets.ts';
import type { Meter } from './meter.ts';
import { costOfCall } from './prices.ts';
import { Reply } from './reply.ts';
import { apiOf, modelCall, type ModelCall } from './request.ts';
import { troubleIn, troubleOf, troubleReaching, type Trouble } from './trouble.ts';

/** Up to this long, the agent's own retries are better than a new session, which would have lost its context. */
const PATIENCE_MS = 60_000;
/** A call is counted when it ends, so this is how far a session that floods the model can overshoot a budget. */
const CALLS_AT_ONCE = 4;
const HOP_BY_HOP = /^(host|connection|keep-alive|transfer-encoding|expect|upgrade|content-length|accept-encoding)$/;
const CARRIES_KEY = /^(authorization|x-(goog-)?api-key)$/;

export interface RelayOptions {
  credential: Credential;
  dispatcher: Dispatcher;
  meter: Meter;
  /** After this, no further call goes out. */
  closed: AbortSignal;
  /** Is called when there is no point in the session going on. */
  giveUp: () => void;
}

/**
 * One session's way to its model. The agent holds a stand-in, and the real key is added here, outside the sandbox.
 * Seeing every reply also counts tokens and tells errors apart in the same way for all agents, some of which hide both.
 */
export class ModelRelay {
  readonly #token = `pawl-${randomBytes(16).toString('hex')}`;
  readonly #options: RelayOptions;
  readonly #server: Server = createServer((request, response) => this.#admit(request, response));
  readonly #limit = pLimit(CALLS_AT_ONCE);
  readonly #calls = new Set<Promise<unknown>>();
  readonly #ended = new AbortController();
  #latest?: Trouble;
  #answered = false;
  #turnedAway = false;
  #limitedSince?: number;

  constructor(options: RelayOptions) {
    this.#options = options;
  }

  /** What was wrong with the latest model call, if anything. */
  get trouble(): Trouble | { kind: 'interrupted' } | undefined {
    if (this.#turnedAway && !this.#latest) return { kind: 'interrupted' };
    // A session whose every request was turned down has done nothing that its feature could be blamed for.
    return this.#latest?.kind === 'crashed' && !this.#answered ? { ...this.#latest, kind: 'refused' } : this.#latest;
  }

  async open(socket: string): Promise<ModelRoute> {
    await listen(this.#server, { path: socket });
    const { variable, urlVariable, url } = this.#options.credential;
    return { socket, urlVariable, path: url.pathname.replace(/\/$/, ''), keyVariable: variable, token: this.#token };
  }

  /** Resolves when every call has been counted. */
  async close(): Promise<void> {
    this.#ended.abort();
    this.#server.close().closeAllConnections();
    await Promise.all(this.#calls);
    this.#options.meter.report();
  }

  #admit(request: IncomingMessage, response: ServerResponse): void {
    const call = this.#limit(() => this.#relay(request, response))
      .catch(() => response.destroy())
      .finally(() => this.#calls.delete(call));
    this.#calls.add(call);
  }

  async #relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { credential, dispatcher, meter, closed } = this.#options;
    const { method = '', url: path = '', headers } = request;
    const holdsStandIn = Object.entries(headers).some(
      ([name, value]) => CARRIES_KEY.test(name) && value!.includes(this.#token),
    );
    if (!holdsStandIn || !path.startsWith('/')) return void response.writeHead(403).end();
    const api = apiOf(method, path.split('?')[0]!);
    if (!api) return void response.writeHead(404).end();
    const given = await buffer(request);
    meter.report();
    if ((this.#turnedAway = closed.aborted)) return void response.writeHead(403).end();

    const call = api === 'free' ? undefined : modelCall(api, path, given);
    const body = call?.body ?? given;
    let reply: Dispatcher.ResponseData;
    try {
      reply = await dispatcher.request({
        origin: credential.url.origin,
        path,
        method,
        headers: { ...without(headers, HOP_BY_HOP, CARRIES_KEY), ...credential.headers },
        body: body.length > 0 ? body : null,
        signal: this.#ended.signal,
      });
    } catch (error) {
      if (call && !this.#ended.signal.aborted) this.#note(troubleReaching(error, credential));
      return void response.writeHead(502).end();
    }

    response.writeHead(reply.statusCode, without(reply.headers, HOP_BY_HOP));
    if (call && reply.statusCode < 300) return this.#pass(call, reply, response);
    // Some services quote the key that they turned down.
    const text = (await reply.body.text().catch(() => '')).replaceAll(credential.secret, '[the key]');
    if (call) this.#note(troubleOf(reply.statusCode, reply.headers, text, credential));
    response.end(text);
  }

  async #pass(call: ModelCall, { headers, body }: Dispatcher.ResponseData, response: ServerResponse): Promise<void> {
    const reply = new Reply(String(headers['content-type']), call.addsUsage);
    let abandoned = false;
    // A stream that nobody reads would go on costing. Any other answer is paid for already, and is read to count it.
    const abandon = (): void => {
      abandoned = true;
      if (reply.isStream) body.destroy();
    };
    if (response.destroyed) abandon();
    response.on('close', abandon).flushHeaders();

    const decoder = new TextDecoder();
    let broken = false;
    try {
      for await (const chunk of body)
        response.write(this.#withoutKey(reply.read(decoder.decode(chunk as Buffer, { stream: true }))));
    } catch {
      broken = true;
    }
    reply.end();
    this.#answered ||= reply.whole && !reply.error;
    if (reply.whole || reply.error || !abandoned) {
      const cut = broken && !reply.whole && !reply.error;
      const { credential } = this.#options;
      this.#note(cut ? troubleReaching('The connection was lost.', credential) : troubleIn(reply, credential));
    }
    const cost = costOfCall(call, reply);
    if (cost) this.#options.meter.count(cost);
    if (broken) response.destroy();
    else response.end();
  }

  /** For a model's answer, where a short key, as local servers take, may be any word. */
  #withoutKey(text: string): string {
    const { secret } = this.#options.credential;
    return secret.length < 16 ? text : text.replaceAll(secret, '[the key]');
  }

  #note(trouble: Trouble | undefined): void {
    const { closed, giveUp } = this.#options;
    if (closed.aborted) return;
    this.#latest = trouble && 'detail' in trouble ? { ...trouble, detail: this.#withoutKey(trouble.detail) } : trouble;
    if (trouble?.kind === 'limit') {
      this.#limitedSince ??= Date.now();
      if ((trouble.until ?? Date.now()) - this.#limitedSince > PATIENCE_MS) giveUp();
    } else {
      this.#limitedSince = undefined;
      if (trouble?.kind === 'refused' || trouble?.kind === 'context-full') giveUp();
    }
  }
}

function without(headers: IncomingHttpHeaders, ...names: RegExp[]): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !names.some((pattern) => pattern.test(name))));
}
