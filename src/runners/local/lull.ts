/** A job that takes longer than this, to start its agent or to end, will not notice a little competition. */
const HURRY_MS = 400;

/** Puts off work that is not urgent, such as starting a slot's next worker, until no job is in a hurry. */
export class Lull {
  #hurrying = 0;
  readonly #due: (() => void)[] = [];

  /** Notes that a job is starting. Call the result once its hurry is over, and `work` is done at the next lull. */
  after(work: () => void): () => void {
    let over = false;
    const relax = (): void => {
      if (over) return;
      over = true;
      clearTimeout(timer);
      this.#due.push(work);
      if (--this.#hurrying === 0) for (const next of this.#due.splice(0)) next();
    };
    const timer = setTimeout(relax, HURRY_MS);
    this.#hurrying++;
    return relax;
  }
}
