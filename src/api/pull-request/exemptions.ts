/** A set-up keeps the project's tools off Pawl's files. Without those files, the lines that do so are clutter. */
import type { Project } from '../../project/project.ts';
import { BRIEF_FILE, NOTES_FILE, PROMPTS_FOLDER } from '../../protocol/layout.ts';
import { holdsTestSettings, isTestSettings } from '../../protocol/test-files.ts';
import { writeCommit, type Edit } from '../../repo/commit.ts';
import type { Repository } from '../../repo/repository.ts';
import { hunksOf, type Hunk } from '../../repo/show.ts';
import { isInside } from '../../system/files.ts';

const SKIPS = /ignore|exclude|node_modules|^test$/i;

/** A child of `commit` that takes such lines back, if it is an initializer's and has any. */
export async function withoutExemptions(
  repository: Repository,
  { checksFolder, planFile }: Project,
  commit: string,
): Promise<string | undefined> {
  if (!/^Pawl-Task: pawl:(plan|setup|add)/m.test(await repository.messageOf(commit))) return undefined;
  const names = [checksFolder, planFile, PROMPTS_FOLDER, NOTES_FILE, BRIEF_FILE];
  const isOwn = (word: string): boolean => names.some((name) => `/${word}/`.includes(`/${name}/`));
  const namesOwn = (line: string): boolean => wordsIn([line]).some(isOwn);
  const doesNothingElse = ({ added, removed }: Hunk): boolean =>
    wordsIn(added).every((word) => isOwn(word) || SKIPS.test(word) || wordsIn(removed).includes(word));

  const edits: Edit[] = [];
  for (const { path, before, after } of await repository.changes(`${commit}^`, commit)) {
    if (!after || isInside(path, checksFolder) || !(isTestSettings(path) || holdsTestSettings(path))) continue;
    const isList = path.endsWith('ignore');
    const hunks = (await hunksOf(repository, commit, path)).filter(
      (hunk) => hunk.added.some(namesOwn) && (isList || doesNothingElse(hunk)),
    );
    if (hunks.length === 0) continue;
    const lines = String((await repository.read([after.id]))[0]).split('\n');
    for (const { at, removed, added } of hunks.reverse()) {
      const others = added.filter((line) => !namesOwn(line) && wordsIn([line]).length > 0);
      lines.splice(at, added.length, ...(isList ? others : removed));
    }
    // The old file may have lacked its last line break.
    const [text, old] = [lines.join('\n'), before && String((await repository.read([before.id]))[0])];
    edits.push(old?.trimEnd() === text.trimEnd() ? { path, blob: before } : { path, text: text || undefined });
  }
  return edits.length > 0 ? writeCommit(repository, { message: 'Taken back', parents: [commit], edits }) : undefined;
}

function wordsIn(lines: string[]): string[] {
  return lines.flatMap((line) => line.replace(/^\s*(#|\/\/).*/, '').match(/[^\s"'`,;:=!()[\]{}]+/g) ?? []);
}
