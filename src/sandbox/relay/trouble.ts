/** What a failed model call means for its session, whichever provider answered and whichever agent asked. Pure. */
import type { IncomingHttpHeaders } from 'node:http';
import type { Credential } from '../../agents/credentials.ts';
import type { Ending } from '../../protocol/job.ts';
import { codeOf, messageOf } from '../../system/errors.ts';
import { parseJson } from '../../system/json-lines.ts';
import { oneLine } from '../../system/text.ts';
import type { ApiError, Reply } from './reply.ts';
import { resetOf } from './reset-time.ts';

export type Trouble =
  Extract<Ending, { kind: 'limit' | 'refused' | 'context-full' }> | { kind: 'crashed'; detail: string };

type Source = Pick<Credential, 'url' | 'variable' | 'urlVariable'>;

/** What no wait cures. Providers send most of these with a status that usually means something else: 400, or 429. */
const LASTING: [cause: RegExp, advice: (source: Source) => string][] = [
  [
    /API usage limits|spend(ing)?[_ ](limit|cap)|organization_usage_limit|billing_hard_limit/i,
    () => 'Raise the spending cap with the provider, or wait until it resets.',
  ],
  [
    /billing_error|credit balance is too low|insufficient_quota|credit_balance|credits are depleted|API[_ ]key[_ ](not valid|expired|invalid)|authentication_error|permission_error/i,
    ({ variable }) => `Check the key in ${variable}, and its credit.`,
  ],
  [
    /Request too large for .* on tokens|\blimit: 0\b|usage_not_included|Extra usage is required/,
    () =>
      "The account's tier does not allow this request. Raise it with the provider, or name another model with --model.",
  ],
  [
    /model_not_found|not_found_error model:|models\/\S+ is (not found|no longer available)/,
    () => 'Name another model with --model.',
  ],
  [
    /organization_on_hold|organization has been disabled|organization must be verified|FAILED_PRECONDITION|unsupported_country/,
    () => 'The provider does not serve this account, or this place. Put that right with the provider.',
  ],
];
const CONTEXT_FULL =
  /prompt is too long|exceed context limit|context_length_exceeded|context_window_exceeded|maximum context length|exceeds the (context window|maximum number of tokens)/;
/** In a stream, there is no status to tell a bad request from an outage. */
const BAD_REQUEST = /invalid|_policy|INVALID_ARGUMENT|not_found|request_too_large|image/;
/** The reasons to stop with which a model's turn is no answer. */
const WITHHELD =
  /^(refusal|content_filter|schema_enforcement_failed|max_output_tokens|SAFETY|RECITATION|LANGUAGE|OTHER|BLOCKLIST|PROHIBITED_CONTENT|SPII|JAILBREAK|MODEL_ARMOR|MALFORMED_FUNCTION_CALL|UNEXPECTED_TOOL_CALL|TOO_MANY_TOOL_CALLS)$/;
const UNTRUSTED = /CERT|UNABLE_TO_(VERIFY|GET_ISSUER)/;

/** For a reply whose status is an error's. */
export function troubleOf(status: number, headers: IncomingHttpHeaders, body: string, source: Source): Trouble {
  const [parsed] = [parseJson<{ error?: ApiError | string }>(body) ?? {}].flat();
  const error = typeof parsed?.error === 'object' && parsed.error ? parsed.error : { message: body };
  const detail = `${source.url.host} answered ${status}: ${oneLine(String(error.message ?? body), 400)}`;
  if (status < 400) return { kind: 'refused', detail: `${detail}\nThat is a redirect. Correct ${source.urlVariable}.` };
  const known = byCause(error, detail, source);
  if (known) return known;
  if ([401, 402, 403, 407].includes(status))
    return { kind: 'refused', detail: `${detail}\nCheck the key in ${source.variable}, and its credit.` };
  if ([408, 409, 429].includes(status) || status >= 500)
    return { kind: 'limit', detail, until: resetOf(headers, body, Date.now()) };
  return status === 413 ? { kind: 'context-full' } : { kind: 'crashed', detail };
}

/** For a reply whose status was 200. Nothing if it was a proper answer. */
export function troubleIn({ error, stopReason = '', whole, isStream }: Reply, source: Source): Trouble | undefined {
  const { host } = source.url;
  if (typeof error?.code === 'number') return troubleOf(error.code, {}, JSON.stringify({ error }), source);
  if (error) {
    const detail = `${host} answered with an error: ${oneLine(String(error.message ?? JSON.stringify(error)), 400)}`;
    const known = byCause(error, detail, source);
    if (known) return known;
    if (BAD_REQUEST.test(String(error.code ?? error.type))) return { kind: 'crashed', detail };
    return { kind: 'limit', detail, until: resetOf({}, JSON.stringify(error), Date.now()) };
  }
  if (CONTEXT_FULL.test(stopReason)) return { kind: 'context-full' };
  if (WITHHELD.test(stopReason)) return { kind: 'crashed', detail: `${host} ended its answer with "${stopReason}".` };
  if (whole) return undefined;
  return isStream
    ? { kind: 'limit', detail: `${host} broke off its answer.` }
    : { kind: 'crashed', detail: `${host} did not answer as a model's API does. Check ${source.urlVariable}.` };
}

/** For a call that got no reply. */
export function troubleReaching(error: unknown, { url }: Source): Trouble {
  if (!UNTRUSTED.test(codeOf(error) ?? ''))
    return { kind: 'limit', detail: `${url.host} cannot be reached: ${messageOf(error) || codeOf(error)}` };
  const advice =
    "If it comes from your company's own authority, type: export NODE_EXTRA_CA_CERTS=/path/to/authority.pem";
  return { kind: 'refused', detail: `The certificate of ${url.host} is not trusted: ${messageOf(error)}\n${advice}` };
}

function byCause(
  { code, status, type, message, details }: ApiError,
  detail: string,
  source: Source,
): Trouble | undefined {
  const cause = [code, status, type, message, JSON.stringify(details)].join(' ');
  const [, advice] = LASTING.find(([pattern]) => pattern.test(cause)) ?? [];
  if (advice) return { kind: 'refused', detail: `${detail}\n${advice(source)}` };
  return CONTEXT_FULL.test(cause) ? { kind: 'context-full' } : undefined;
}
