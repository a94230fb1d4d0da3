import type { Cost } from '../../protocol/job.ts';
import type { Figure } from '../../protocol/messages.ts';

/**
 * What one session has cost. The relay does the counting. The price is the library's, or for a model that it does not
 * know, what the agent's own figure comes to for a token.
 */
export class Meter {
  readonly #onCost: (cost: Cost) => void;
  readonly #isRelayed: boolean;
  #priced = 0;
  /** By model, the tokens that the library has no price for. */
  readonly #unpriced = new Map<string, number>();
  /** The first call is the agent's own. A later one may come from any code that has found the stand-in. */
  #agentsModel?: string;
  #figure?: Required<Figure>;

  /** Without a relay, no call is seen, and the agent's figure is all there is. */
  constructor(isRelayed: boolean, onCost: (cost: Cost) => void) {
    this.#isRelayed = isRelayed;
    this.#onCost = onCost;
  }

  /** A call with no price is reported with the next one, by when the agent may have given its figure. */
  count({ model, usd, tokens }: Required<Cost>): void {
    this.#agentsModel ??= model;
    this.#priced += usd;
    this.#unpriced.set(model, (this.#unpriced.get(model) ?? 0) + tokens);
    if (usd > 0) this.report();
  }

  /** One that names no tokens is taken to cover all that the agent's model has used so far. */
  noteFigure({ usd, tokens = this.#agentsTokens }: Figure): void {
    if (!(usd > (this.#figure?.usd ?? 0))) return;
    this.#figure = { usd, tokens };
    this.report();
  }

  report(): void {
    const unpriced = [...this.#unpriced.values()].reduce((sum, tokens) => sum + tokens, 0);
    const [model, own, figure] = [this.#agentsModel, this.#agentsTokens, this.#figure];
    if (!figure || (this.#isRelayed && own * figure.tokens === 0))
      return this.#onCost({ usd: this.#priced, tokens: Math.round(unpriced), model });
    const usd = figure.usd * (own > figure.tokens ? own / figure.tokens : 1);
    this.#onCost({ usd: this.#priced + usd, tokens: Math.round(unpriced - own), model });
  }

  get #agentsTokens(): number {
    return this.#unpriced.get(this.#agentsModel ?? '') ?? 0;
  }
}
