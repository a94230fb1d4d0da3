/** Runs asynchronous work in the order of asking, `width` pieces at a time. */
export class Turns {
  #free: number;
  readonly #waiting: (() => void)[] = [];

  constructor(width = 1) {
    this.#free = width;
  }

  async take<T>(work: () => Promise<T>): Promise<T> {
    await (this.#free-- > 0 || new Promise<void>((admit) => this.#waiting.push(admit)));
    try {
      return await work();
    } finally {
      this.#free++;
      this.#waiting.shift()?.();
    }
  }
}
