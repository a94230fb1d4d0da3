const USUAL_WIDTH = 80;
const WIDEST = 120;

/** What a report is laid out for. */
export interface Page {
  width: number;
  /** The value of `-C`, which each suggested command needs too. */
  projectDir?: string;
  /** A screen gets the gist of what is long, and a pipe gets all of it. */
  abridged?: boolean;
}

/** Standard output, as it is at this moment. */
export function currentPage(projectDir?: string): Page {
  const { columns, isTTY } = process.stdout;
  return { width: Math.min(columns || USUAL_WIDTH, WIDEST), projectDir, abridged: isTTY };
}

export function print(lines: string[]): void {
  if (lines.length > 0) process.stdout.write(`${lines.join('\n')}\n`);
}
