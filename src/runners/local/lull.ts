/** A job that takes longer than this, to start its agent or to end, will not notice a little competition. */
const HURRY_MS = 400;

/** Puts off work that is not urgent, such as starting a slot's next worker, until no job is in a hurry. */
export class Lull {
  readonly #hurrying = new Set<NodeJS.Timeout>();
  readonly #due: (() => void)[] = [];

  /** Notes that a job is starting. The result ends its hurry. */
  hurry(): () => void {
    const relax = (): void => {
      clearTimeout(timer);
      this.#hurrying.delete(timer);
      this.#catchUp();
    };
    const timer = setTimeout(relax, HURRY_MS);
    this.#hurrying.add(timer);
    return relax;
  }

  /** Nobody hears if it fails, so it has to be work that is tried again when it is needed. */
  defer(work: () => void): void {
    this.#due.push(work);
    this.#catchUp();
  }

  #catchUp(): void {
    if (this.#hurrying.size === 0)
      for (const work of this.#due.splice(0))
        Promise.resolve()
          .then(work)
          .catch(() => {});
  }
}
