/**
 * Where jobs share one loopback, two apps with a fixed port cannot run at once. So jobs take turns until an app has
 * shown that it honours PORT, and again from the moment that one does not.
 */
export class PortSharing {
  #fixedPort = true;
  #running = 0;
  readonly #waiting: (() => void)[] = [];

  async during<T>(work: () => Promise<T>): Promise<T> {
    await new Promise<void>((admit) => (this.#waiting.push(admit), this.#admit()));
    try {
      return await work();
    } finally {
      this.#running--;
      this.#admit();
    }
  }

  learn(fixedPort: boolean): void {
    this.#fixedPort = fixedPort;
    this.#admit();
  }

  #admit(): void {
    while (this.#waiting.length > 0 && (!this.#fixedPort || this.#running === 0)) {
      this.#running++;
      this.#waiting.shift()!();
    }
  }
}
