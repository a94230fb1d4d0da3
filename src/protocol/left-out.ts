import { head, listed } from '../system/text.ts';

/** A file that Pawl does not take from a session. */
export interface LeftOut {
  /** A folder's ends with a slash. */
  path: string;
  /** Completes "It was left out because …". */
  why: string;
  /** The attempt's commit has it, for a later session to fetch. */
  kept?: boolean;
}

/** A phrase for each reason. The paths in it are an agent's text. */
export function leftOutPhrases({ files, total }: { files: LeftOut[]; total: number }): string[] {
  const lines = [...new Set(files.map(({ why }) => why))].map((why) => {
    const paths = files.flatMap((file) => (file.why === why ? head(file.path, 120) : []));
    return `${listed(paths, 10)}: ${head(why, 300)}.`;
  });
  return total > files.length ? [...lines, `And ${total - files.length} more.`] : lines;
}
