import type { IncomingHttpHeaders } from 'node:http';
import type { Ending } from '../jobs/job.ts';
import { parseLine } from '../system/json-lines.ts';
import { oneLine } from '../text.ts';
import type { Credential } from './credentials.ts';

export type Trouble = Exclude<Ending, { kind: 'finished' | 'needless' | 'interrupted' | 'unable' }>;

interface ApiError {
  message?: string;
  type?: string;
  code?: string | number;
}

/** Providers send these with a status that usually means something else: 400, or 429. */
const BAD_KEY_OR_NO_CREDIT = /billing_error|credit balance is too low|insufficient_quota|API key (not valid|expired)/;
const CONTEXT_FULL = /prompt is too long|context_length_exceeded|exceeds the maximum number of tokens/;
const NO_SUCH_MODEL = /model_not_found|not_found_error model:|models\/\S+ is not found/;

/** What a failed model call means for its session, whichever provider answered and whichever agent asked. */
export function troubleOf(
  status: number,
  headers: IncomingHttpHeaders,
  body: string,
  { url, variable }: Credential,
): Trouble {
  const { message = body, type, code } = parseLine<{ error?: ApiError }>(body)?.error ?? {};
  const detail = `${url.host} answered ${status}: ${oneLine(String(message))}`;
  const cause = [code, type, message].join(' ');
  if ([401, 402, 403].includes(status) || BAD_KEY_OR_NO_CREDIT.test(cause)) {
    return { kind: 'refused', detail: `${detail}\nCheck the key in ${variable}, and its credit.` };
  }
  if (NO_SUCH_MODEL.test(cause)) return { kind: 'refused', detail: `${detail}\nName another model with --model.` };
  if (status === 408 || status === 429 || status >= 500) return { kind: 'limit', detail, until: resetOf(headers) };
  return status === 413 || CONTEXT_FULL.test(cause) ? { kind: 'context-full' } : { kind: 'crashed', detail };
}

function resetOf(headers: IncomingHttpHeaders): number | undefined {
  const reset =
    headers['anthropic-ratelimit-unified-status'] === 'rejected'
      ? Number(headers['anthropic-ratelimit-unified-reset']) * 1000
      : Date.now() + Number(headers['retry-after']) * 1000;
  return reset || undefined;
}
