/** Changes as a person reads them. */
import type { Repository } from './repository.ts';

/** Plumbing, so that no diff driver or colour setting of the person's has a say. */
const PATCH = ['diff-tree', '-r', '-z', '--no-commit-id', '--root', '--no-renames', '--numstat', '--patch'];
const MOST_FILES = 300;
const MOST_LINES = 1500;

export interface FileDiff {
  path: string;
  /** Nothing for a binary file. */
  counts?: { added: number; removed: number };
  /** Unified hunks, each from its `@@` line on. */
  lines: string[];
  linesLeftOut: number;
}

export interface Diff {
  files: FileDiff[];
  filesLeftOut: number;
}

/** What `commit` changes since its parent. */
export async function showDiff(repository: Repository, commit: string): Promise<Diff> {
  const output = await repository.git.text([...PATCH, '--end-of-options', commit]);
  const end = output.indexOf('\0\0');
  const stats = end === -1 ? [] : output.slice(0, end).split('\0');
  // A file that becomes a link has two patches under the same heading.
  const patches = Object.values(groupByHeading(output.slice(end + 2)));
  return {
    files: stats.slice(0, MOST_FILES).map((stat, index) => fileDiff(repository, stat, patches[index] ?? [])),
    filesLeftOut: Math.max(0, stats.length - MOST_FILES),
  };
}

function groupByHeading(patches: string): Record<string, string[]> {
  const hunks: Record<string, string[]> = {};
  for (const patch of patches.split(/\n(?=diff --git )/)) {
    const lines = patch.split('\n');
    const first = lines.findIndex((line) => line.startsWith('@@'));
    hunks[lines[0]!] = [...(hunks[lines[0]!] ?? []), ...(first === -1 ? [] : lines.slice(first))];
  }
  return hunks;
}

function fileDiff(repository: Repository, stat: string, lines: string[]): FileDiff {
  const [added, removed, ...path] = stat.split('\t');
  return {
    path: repository.fromRoot(path.join('\t')),
    counts: added === '-' ? undefined : { added: Number(added), removed: Number(removed) },
    lines: lines.slice(0, MOST_LINES),
    linesLeftOut: Math.max(0, lines.length - MOST_LINES),
  };
}

export interface Hunk {
  /** Where its added lines start in the new file, counted from 0. */
  at: number;
  removed: string[];
  added: string[];
}

/** What `commit` changes in one file, without context. */
export async function hunksOf(repository: Repository, commit: string, path: string): Promise<Hunk[]> {
  const args = ['diff-tree', '-r', '--patch', '--unified=0', commit, '--', repository.toRoot(path)];
  const [, ...hunks] = String(await repository.git.bytes(args)).split(/^@@ -\S+ \+/m);
  return hunks.map((hunk) => {
    const lines = hunk.split('\n');
    const [removed, added] = ['-', '+'].map((sign) => lines.flatMap((line) => (line[0] === sign ? line.slice(1) : [])));
    return { at: Number.parseInt(hunk) - Math.sign(added!.length), removed: removed!, added: added! };
  });
}
