/** Files that a session made and git ignores. They work in its workspace, and are missing at the gate. */
import { lstatSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import picomatch from 'picomatch';
import { DEBRIS } from '../protocol/file-kinds.ts';
import type { LeftOut } from '../protocol/left-out.ts';
import { ignoreRules, outputIn, type Screen } from './screening.ts';

/** More files than this in one ignored folder are a tool's doing, and the folder is named in their place. */
const MOST_IN_FOLDER = 20;

const isDebris = picomatch(DEBRIS, { dot: true });

export interface Ignored extends LeftOut {
  /** It may be source, so the attempt keeps it. */
  worthKeeping: boolean;
}

/** `excludes` are arguments for `git ls-files`, and `since` is when the agent started. */
export async function newIgnoredFiles(screen: Screen, excludes: string[], since: number): Promise<Ignored[]> {
  const { git, workspace } = screen;
  const entries = await git.fields(['ls-files', '-z', '--others', '--ignored', '--directory', ...excludes]);
  const found = new Set(
    entries.flatMap((entry) => {
      const paths: string[] = [];
      for (const path of changedUnder(workspace, entry.replace(/\/$/, ''), since))
        if (paths.push(path) > MOST_IN_FOLDER) return [entry];
      return paths;
    }),
  );
  if (found.size === 0) return [];
  const rules = await ignoreRules(git, [...found]);
  return Array.from(found, (path) => {
    const rule = rules.get(path)?.replace(/^\/.*?:\d+:/, '');
    const worthKeeping = !path.endsWith('/') && !outputIn(workspace, path);
    return { path, why: `git ignores it${rule ? ` (${rule})` : ''}`, worthKeeping };
  });
}

/** Build output or a tool's hidden folder that was there when the agent started is `init.sh`'s, and the gate makes its own. */
function* changedUnder(workspace: string, path: string, since: number): Generator<string> {
  if (isDebris(basename(path))) return;
  try {
    const stats = lstatSync(join(workspace, path));
    const name = stats.isDirectory() ? `${path}/` : path;
    if (/(^|\/)\.[^/]+\/$/.test(name) && stats.birthtimeMs < since) return;
    if (outputIn(workspace, name)) {
      if (stats.birthtimeMs >= since) yield name;
    } else if (stats.isDirectory()) {
      for (const entry of readdirSync(join(workspace, path))) yield* changedUnder(workspace, name + entry, since);
    } else if (stats.mtimeMs >= since) {
      yield path;
    }
  } catch {
    // It is ignored, and cannot even be read.
  }
}
