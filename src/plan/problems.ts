import { UserError } from '../system/errors.ts';

interface Named {
  key: { text: string };
  keyStart: number;
}

const MOST_SHOWN = 10;

/** Collects what is wrong with a plan, so that one round of repairs can mend it all. */
export class Problems {
  readonly #file: string;
  readonly #text: string;
  readonly #found: { offset: number; explain: () => string }[] = [];

  constructor(file: string, text: string) {
    this.#file = file;
    this.#text = text;
  }

  /** `explain` runs only if the problem is shown, since finding a place or a near id reads the whole plan. */
  add(offset: number, explain: () => string): void {
    this.#found.push({ offset, explain });
  }

  addRepeat(first: Named, second: Named): void {
    const explain = (): string =>
      `${quote(second.key.text)} is also given at ${this.place(first.keyStart)}. Merge the two, or remove one.`;
    this.add(second.keyStart, explain);
  }

  /** For a problem after which the rest cannot be read. */
  fatal(offset: number, message: string): UserError {
    return new UserError(`${this.#file}:${this.place(offset)}: ${message}`);
  }

  place(offset: number): string {
    const before = this.#text.slice(0, offset).replace(/^\uFEFF/, '');
    const lines = before.split(/\r\n?|\n/);
    return `${lines.length}:${lines.at(-1)!.length + 1}`;
  }

  throwIfAny(): void {
    if (this.#found.length === 0) return;
    const shown = this.#found.toSorted((a, b) => a.offset - b.offset).slice(0, MOST_SHOWN);
    const lines = shown.map(({ offset, explain }) => `${this.#file}:${this.place(offset)}: ${explain()}`);
    if (this.#found.length > shown.length) lines.push(`… and ${this.#found.length - shown.length} more.`);
    throw new UserError(lines.join('\n'));
  }
}

/** The person's own text, made safe and short enough for a message. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}
