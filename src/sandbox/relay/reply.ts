import { createParser } from 'eventsource-parser';
import { parseJson } from '../../system/json-lines.ts';

export interface ApiError {
  message?: string;
  type?: string;
  code?: string | number;
  status?: string;
  details?: unknown;
}

/** The fields that matter in a reply, or in one event of a stream, of any of the providers' APIs. */
interface Message {
  type?: string;
  /** Anthropic's first event, and OpenAI's first and last, hold a whole reply. */
  message?: Message | string;
  response?: Message;
  model?: string;
  modelVersion?: string;
  service_tier?: string;
  usage?: Record<string, unknown> | null;
  usageMetadata?: Record<string, unknown>;
  error?: ApiError | null;
  stop_reason?: string | null;
  delta?: { stop_reason?: string | null };
  incomplete_details?: { reason?: string } | null;
  choices?: { finish_reason?: string | null }[];
  candidates?: { finishReason?: string }[];
  promptFeedback?: { blockReason?: string };
}

const LAST_EVENT = /^(message_(delta|stop)|response\.(completed|incomplete|failed))$/;

/** What a reply with the status 200 says of itself, read as it passes. */
export class Reply {
  model?: string;
  tier?: string;
  /** In the provider's own words. */
  usage?: Record<string, unknown>;
  error?: ApiError;
  stopReason?: string;
  /** It came to its proper end. */
  whole = false;
  /** A guess, for when the usage never comes. */
  outputTokens = 0;
  readonly isStream: boolean;
  /** The body, or in a stream what stands outside its events, where Google puts an error. */
  #rest = '';
  #passed = '';
  readonly #hidesUsage: boolean;
  readonly #parser = createParser({
    onEvent: ({ data }) => this.#noteEvent(data),
    onError: ({ line = '' }) => (this.#rest += line),
  });

  /** `hidesUsage` takes the event of usage out of a stream whose client did not ask for one. */
  constructor(contentType: string, hidesUsage: boolean) {
    this.isStream = contentType.includes('text/event-stream');
    this.#hidesUsage = hidesUsage && this.isStream;
  }

  /** Returns what the client is to get. */
  read(text: string): string {
    if (this.isStream) this.#parser.feed(text);
    else this.#rest += text;
    const passed = this.#hidesUsage ? this.#passed : text;
    this.#passed = '';
    return passed;
  }

  end(): void {
    if (this.isStream) this.#parser.feed('\n\n');
    const body = parseJson<Message | Message[]>(this.#rest);
    for (const message of [body ?? []].flat()) this.#note(message);
    if (this.isStream) return;
    this.whole = body !== undefined;
    this.outputTokens = Math.ceil(this.#rest.length / 4);
  }

  #noteEvent(data: string): void {
    const message = parseJson<Message>(data) ?? {};
    this.outputTokens++;
    this.whole ||= data === '[DONE]';
    this.#note(message);
    if (this.#hidesUsage && !(message.usage && message.choices?.length === 0)) this.#passed += `data: ${data}\n\n`;
  }

  #note(outer: Message): void {
    const message = outer.response ?? (typeof outer.message === 'object' ? outer.message : undefined) ?? outer;
    this.model = message.model || message.modelVersion || this.model;
    this.tier = message.service_tier ?? this.tier;
    this.error ??=
      message.error ?? (outer.type === 'error' || outer.type === 'response.failed' ? (outer as ApiError) : undefined);
    this.stopReason =
      message.delta?.stop_reason ??
      message.stop_reason ??
      message.incomplete_details?.reason ??
      message.choices?.[0]?.finish_reason ??
      message.candidates?.[0]?.finishReason ??
      message.promptFeedback?.blockReason ??
      this.stopReason;
    this.whole ||= Boolean(this.stopReason) || LAST_EVENT.test(outer.type ?? '');

    // Later events repeat the counts so far, and leave out or zero those that they do not know.
    for (const [name, value] of Object.entries(message.usage ?? message.usageMetadata ?? {})) {
      const usage = (this.usage ??= {});
      usage[name] = typeof value === 'number' ? Math.max(value, Number(usage[name] ?? 0)) : (value ?? usage[name]);
    }
  }
}
