/** What else a program needs in order to start: the package around it, and the links that lead to it. */
import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** A folder that holds one of these is Homebrew's, conda's or a virtual environment. */
const PREFIX_MARKS = ['Cellar', 'conda-meta', 'pyvenv.cfg'];
const MOST_LINKS = 40;

export type Link = [path: string, target: string];

/** The installed package that a real path belongs to. A script among a person's own files has none. */
export function installationOf(path: string): string | undefined {
  // The outermost node_modules folder holds whatever the packages inside it import.
  const named = /^(.*?\/node_modules|.*?\.app|\/opt\/[^/]+)(?=\/)/.exec(path)?.[0];
  if (named) return named;
  for (let folder = dirname(path); folder !== '/'; folder = dirname(folder)) {
    if (PREFIX_MARKS.some((mark) => existsSync(join(folder, mark)))) return folder;
  }
  return undefined;
}

/** Every link that the system follows on its way along a path that exists. */
export function linksOn(path: string): Link[] {
  const links: Link[] = [];
  let here = '/';
  for (const parts = path.split('/'); parts.length > 0 && links.length < MOST_LINKS;) {
    const next = join(here, parts.shift()!);
    if (!lstatSync(next).isSymbolicLink()) {
      here = next;
      continue;
    }
    const target = readlinkSync(next);
    links.push([next, target]);
    parts.unshift(...target.split('/'));
    if (target.startsWith('/')) here = '/';
  }
  return links;
}
