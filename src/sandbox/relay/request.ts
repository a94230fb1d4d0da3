/** Which requests the relay passes on. The key may open far more than a model, such as the account's stored files. */
import { parseJson } from '../../system/json-lines.ts';

/** Each API, by the names that the price library has for it. */
const APIS = [
  { path: /\/messages$/, provider: 'anthropic', flavor: 'default' },
  { path: /\/responses(\/compact)?$/, provider: 'openai', flavor: 'responses' },
  { path: /\/completions$/, provider: 'openai', flavor: 'chat' },
  { path: /generateContent$/i, provider: 'google', flavor: 'default' },
];
const FREE = /^(POST \S*count_?tokens|GET \S*\/models(\/[\w.:-]+)?)$/i;

export type Api = (typeof APIS)[number];

export interface ModelCall {
  api: Api;
  model: string;
  body: Buffer;
  /** A guess, for when the reply tells no usage. */
  inputTokens: number;
  /** The relay has asked for the usage, which the client did not. */
  addsUsage: boolean;
}

interface Body {
  model?: unknown;
  stream?: boolean;
  stream_options?: { include_usage?: boolean };
}

export function apiOf(method: string, path: string): Api | 'free' | undefined {
  return FREE.test(`${method} ${path}`) ? 'free' : APIS.find((api) => method === 'POST' && api.path.test(path));
}

export function modelCall(api: Api, path: string, body: Buffer): ModelCall {
  const text = body.toString();
  const request = parseJson<Body>(text) ?? {};
  const addsUsage = api.flavor === 'chat' && Boolean(request.stream) && !request.stream_options?.include_usage;
  const asking = { ...request, stream_options: { ...request.stream_options, include_usage: true } };
  return {
    api,
    model: /models\/([^:]+):/.exec(path)?.[1] ?? (typeof request.model === 'string' ? request.model : ''),
    body: addsUsage ? Buffer.from(JSON.stringify(asking)) : body,
    // A picture is long in base64, and short in tokens.
    inputTokens: Math.ceil(text.replace(/[\w+/]+/g, (word) => word.slice(0, 4000)).length / 4),
    addsUsage,
  };
}
