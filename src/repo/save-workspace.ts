/** Commits what a session left in its workspace, byte for byte, and lists what must stay out of its work. */
import { lstatSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { LeftOut } from '../protocol/left-out.ts';
import { isInside, realPathOf, remove } from '../system/files.ts';
import { literalPattern, type Checkout } from './checkout.ts';
import { writeCommit, type Edit } from './commit.ts';
import { listOf } from './git.ts';
import { newIgnoredFiles } from './ignored-files.ts';
import { messageWith } from './left-out.ts';
import { inspect, outputIn, screen, type Screen } from './screening.ts';

const MOST_NAMED = 200;
/** In bytes, for a file that is kept although it is left out. */
const LARGEST_KEPT = 1_000_000;

export interface Saving extends Pick<Screen, 'parent' | 'checksFolder' | 'secrets' | 'isAllowed'> {
  ref: string;
  subject: string;
  /** Paths that no .gitignore can hide. */
  always: string[];
  /** Files that the job was handed, which never land. */
  copied: string[];
  /** When the agent started, if it did. */
  since?: number;
  /** The session wrote `init.sh`, so new build output is no surprise. */
  expectsOutput: boolean;
}

export async function saveWorkspace(checkout: Checkout, saving: Saving): Promise<void> {
  const { repository, git, workspace } = checkout;
  const { parent, ref, subject, always, copied, since = Infinity } = saving;
  const subjectOfScreen: Screen = { ...saving, repository, git, workspace };
  const unhidden = always.map(literalPattern).flatMap((path) => ['-x', `!${path}`, '-x', `!${path}/*`]);
  const excludes = ['--exclude-standard', ...unhidden];

  const [{ added, modified, removed, unreadable }, submodules] = await Promise.all([
    changesIn(checkout, excludes),
    checkout.changedSubmodules(parent),
  ]);
  const isCopied = (path: string): boolean => copied.some((other) => isInside(path, other));
  const isWork = (path: string): boolean => !isCopied(path) && !submodules.all.some((other) => isInside(path, other));
  const [findings, ignored] = await Promise.all([
    screen(subjectOfScreen, added.filter(isWork), modified.filter(isWork)),
    newIgnoredFiles(subjectOfScreen, excludes, since),
  ]);

  const refused = new Set(findings.flatMap(({ files }) => files));
  const taken = [...added, ...modified].filter((path) => isWork(path) && !refused.has(path));
  // Removals come first, as a folder may replace a file.
  if (removed.some(isWork))
    await git.text(['update-index', '--force-remove', '-z', '--stdin'], listOf(removed.filter(isWork)));
  if (taken.length > 0) await git.text(['update-index', '--add', '--replace', '-z', '--stdin'], listOf(taken));

  const named = [
    ...findings,
    ...submodules.changed.map((path) => ({ path, why: 'it is in a submodule, which only the person can change' })),
    ...unreadable.map((path) => ({ path, why: 'its path is too long' })),
    ...ignored
      .filter(({ path }) => !(saving.expectsOutput && outputIn(workspace, path)))
      .map((one) => (isCopied(one.path) ? { path: one.path, why: COPIED } : one)),
  ].slice(0, MOST_NAMED);
  const edits: Edit[] = [];
  for (const one of named) {
    const contents = await contentsToKeep(subjectOfScreen, one);
    const id = contents && (await git.text(['hash-object', '-w', '--stdin'], { input: contents }));
    if (id) edits.push({ path: one.path, blob: { mode: '100644', id } });
  }
  const leftOut = named.map(({ path, why }) => ({ path, why, kept: edits.some((edit) => edit.path === path) }));
  const tree = await git.text(['write-tree']);
  await writeCommit(repository, { message: messageWith(subject, leftOut), parents: [parent], tree, edits, ref });
}

const COPIED = `it is the person's own file, which "copy" in pawl.json hands over`;

/** What is left out of the work stays in the attempt's commit, if it could be source and holds no secret. */
async function contentsToKeep(
  subject: Screen,
  { path, redacted, worthKeeping }: LeftOut & { redacted?: Buffer; worthKeeping?: boolean },
): Promise<Buffer | undefined> {
  if (!worthKeeping) return redacted;
  const stats = lstatSync(join(subject.workspace, path));
  if (!stats.isFile() || stats.size > LARGEST_KEPT) return undefined;
  const finding = await inspect(subject, path, true);
  return finding ? finding.redacted : readFileSync(join(subject.workspace, path));
}

async function changesIn(
  checkout: Checkout,
  excludes: string[],
): Promise<Record<'added' | 'modified' | 'removed' | 'unreadable', string[]>> {
  const { git, workspace } = checkout;
  const { status, stdout, stderr } = await git.try(['ls-files', '-z', '-t', '--others', '--modified', ...excludes]);
  if (status !== 0 || stderr.includes('Permission denied')) throw new Error(`git ls-files failed: ${stderr.trim()}`);
  const entries = stdout.toString().split('\0').slice(0, -1);

  // Project generators leave repositories behind. git would record a bare pointer to one, and lose its files.
  const nested = entries.filter((entry) => entry.endsWith('/')).map((entry) => join(workspace, entry.slice(2), '.git'));
  const removable = nested.filter((path) => realPathOf(path));
  removable.forEach(remove);
  if (removable.length > 0) return changesIn(checkout, excludes);

  const tagged = (tag: string): string[] => entries.flatMap((entry) => (entry[0] === tag ? entry.slice(2) : []));
  const isAsConverted = checkout.conversions();
  const changed = tagged('C').filter((path) => !isAsConverted(path));
  // A name that is not UTF-8 cannot be looked up, and is left to the screening.
  const isThere = (path: string): boolean => path.includes('\uFFFD') || isFileOrLink(join(workspace, path));
  return {
    added: tagged('?'),
    modified: changed.filter(isThere),
    removed: changed.filter((path) => !isThere(path)),
    unreadable: Array.from(stderr.matchAll(/could not open directory '([^/]+\/)/g), ([, top]) => `${top}…`),
  };
}

/** To git, a file that is reached through a link to its folder is not there. */
function isFileOrLink(path: string): boolean {
  const stats = realPathOf(`${dirname(path)}/`) === dirname(path) && lstatSync(path, { throwIfNoEntry: false });
  return stats ? stats.isFile() || stats.isSymbolicLink() : false;
}
