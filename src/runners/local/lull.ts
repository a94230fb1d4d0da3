/** Puts off work that is not urgent, such as starting a slot's next worker, until no job is in the middle of starting. */
export class Lull {
  #starting = 0;
  readonly #due: (() => void)[] = [];

  /** Notes that a job is starting. Call the result once it is under way, and `work` is done at the next lull. */
  after(work: () => void): () => void {
    let noted = false;
    this.#starting++;
    return () => {
      if (noted) return;
      noted = true;
      this.#due.push(work);
      if (--this.#starting === 0) for (const next of this.#due.splice(0)) next();
    };
  }
}
