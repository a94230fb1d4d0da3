import { calcPrice, extractUsage, findProvider, type Usage } from '@pydantic/genai-prices';
import { countTokens } from '../../protocol/budget.ts';
import type { Cost } from '../../protocol/job.ts';
import type { Reply } from './reply.ts';
import type { ModelCall } from './request.ts';

/** One call, at list prices. A model that has none, or is free, costs tokens. */
export function costOfCall(call: ModelCall, reply: Reply): Required<Cost> | undefined {
  const usage = usageOf(call, reply);
  if (!usage) return undefined;
  const model = call.model || (reply.model ?? '');
  const usd = priceOf(usage, [reply.model ?? model, model], call, reply) ?? 0;
  const { input_tokens: input = 0, cache_read_tokens: cached = 0, output_tokens: output = 0 } = usage;
  return { model, usd, tokens: usd > 0 ? 0 : countTokens({ fresh: Math.max(0, input - cached) + output, cached }) };
}

/** Nothing for a call that failed before the model had read anything. */
function usageOf({ api, inputTokens }: ModelCall, { usage, error, whole, outputTokens }: Reply): Usage | undefined {
  const guess = { input_tokens: inputTokens, output_tokens: outputTokens };
  if (!usage) return error || (!whole && outputTokens === 0) ? undefined : guess;
  try {
    const body = { usage, usageMetadata: usage, model: '', modelVersion: '' };
    const told = extractUsage(findProvider({ providerId: api.provider })!, body, api.flavor).usage;
    return whole || error ? told : { ...told, output_tokens: Math.max(told.output_tokens ?? 0, outputTokens) };
  } catch {
    return guess;
  }
}

/** A gateway may serve one provider's model through another's API, and put a prefix on its name. */
function priceOf(usage: Usage, models: string[], { api }: ModelCall, { tier }: Reply): number | undefined {
  const priceContext = tier ? { service_tier: tier } : undefined;
  try {
    for (const name of models.map((model) => model.replace(/^.*\//, ''))) {
      const price = calcPrice(usage, name, { providerId: api.provider, priceContext }) ?? calcPrice(usage, name);
      if (price) return price.total_price;
    }
  } catch {
    // The counts contradict each other, and are capped as tokens.
  }
  return undefined;
}
