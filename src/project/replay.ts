/** What lets a clone of the project run its browser checks without Pawl: a script, and a section of the README. */
import { readFileSync } from 'node:fs';
import { manifest, shipped } from '../package.ts';
import { fixturesFile, isBrowserCheck, PROMPTS_FOLDER, REPLAY_FILE } from '../protocol/layout.ts';
import type { Edit } from '../repo/commit.ts';
import type { Blob, Repository } from '../repo/repository.ts';
import { appendSection } from '../system/text.ts';
import type { Project } from './project.ts';

/** The section goes here if the project's README cannot take it. */
export const REPLAY_README = `${PROMPTS_FOLDER}/README.md`;
const README = /^readme(\.\w+)?$/i;
const SECTION = `## Browser checks

This installs Playwright, starts the app and replays the check of each proven feature:

\`\`\`sh
node ${REPLAY_FILE}
\`\`\`
`;

/** For a landing whose code is `tree`, and whose `checks` are among its files. Nothing if it is not a web app's first. */
export async function replayEdits(
  repository: Repository,
  { hasReplay, checksFolder }: Project,
  tree: string,
  checks: string[],
  isProtected: (path: string) => boolean,
): Promise<Edit[]> {
  if (hasReplay || !checks.some((path) => isBrowserCheck(path) || path === fixturesFile(checksFolder))) return [];
  const script = readFileSync(shipped('dist/project/replay.mjs'), 'utf8');
  const text = script.replace('VERSION', manifest().dependencies['@playwright/test']!);

  const readmes = [...(await repository.files(tree, ['.']))].filter(([path]) => README.test(path));
  const [path, blob] = readmes.find(([name]) => /\.md$/i.test(name)) ?? readmes[0] ?? ['README.md'];
  const old = blob ? String((await repository.read([blob.id]))[0]) : '';
  const mayAdd = /\.md$/i.test(path) && blob?.mode !== '120000' && !isProtected(path) && !old.includes('\uFFFD');
  const readme = mayAdd ? { path, text: appendSection(old, SECTION) } : { path: REPLAY_README, text: SECTION };
  return [{ path: REPLAY_FILE, text }, ...(old.includes(REPLAY_FILE) ? [] : [readme])];
}

/** A file as it would be if Pawl had not added that section. */
export async function withoutReplay(repository: Repository, path: string, blob?: Blob): Promise<Edit> {
  const readme = blob && README.test(path) ? String((await repository.read([blob.id]))[0]) : '';
  const [before = '', ...after] = readme.split(readme.includes('\r\n') ? SECTION.replaceAll('\n', '\r\n') : SECTION);
  if (after.length === 0) return { path, blob };
  return { path, text: before.replace(/\r?\n$/, '') + after.join('') || undefined };
}
