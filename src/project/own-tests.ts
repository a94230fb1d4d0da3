/** The project's own tests, and the scripts and settings that run them or the linter, as they differ between two trees. */
import { basename, posix } from 'node:path';
import { isBrowserCheck, isProjectFile, projectCheck } from '../protocol/layout.ts';
import { holdsTestSettings, isTestFile, isTestSettings } from '../protocol/test-files.ts';
import type { Edit } from '../repo/commit.ts';
import type { Change, Repository } from '../repo/repository.ts';
import { isInside } from '../system/files.ts';
import { wordsOf } from '../system/text.ts';
import { manifestOf } from './manifest.ts';
import { blobOf, type Project } from './project.ts';

const TEST_SCRIPT = /test|spec|e2e|lint|check|verify|validate|types?\b|format|^ci\b/i;
const TEST_COMMAND =
  /\b(vitest|jest|mocha|pytest|unittest|rspec|bats|make|(npm|pnpm|yarn|bun|deno|go|cargo) (run|test))\b|--test\b/;
const MANIFEST_KEYS = ['jest', 'vitest', 'mocha', 'ava', 'nyc', 'c8', 'eslintConfig', 'eslintIgnore', 'prettier', 'xo'];
const TOOL_TABLE = /^\[+tool\.(pytest|coverage|ruff|mypy|pyright|black|isort|pylint|tox)\b/;
/** A command that is one script and nothing more. A project's own code would be given arguments. */
const BARE_SCRIPT =
  /(?:^|[;&|])\s*(?:exec\s+)?(?:(?:bash|sh|node|tsx|python3?)\s+(?:-[eux]+\s+)?|(?=\.\/))["']?([\w./-]+)["']?\s*(?=$|[;&|])/gm;

export interface TestChange extends Change {
  /** Puts back the old version, or the old part of a file that holds other things too. */
  undo: Edit;
  /** Makes this change, and no other of the file's. */
  redo: Edit;
  /** Equal for two changes that leave the tests the same. */
  result: string;
  /** Unlike a new test, it could make the project's check easier to pass. */
  mayWeaken: boolean;
}

/** `changes` lead away from a tree of `project`. */
export async function testChangesIn(
  repository: Repository,
  project: Project,
  changes: Change[],
): Promise<TestChange[]> {
  const entry = projectCheck(project.checksFolder);
  const isOwn = (path: string): boolean => isProjectFile(project.checksFolder, path);
  const relevant = changes.filter(
    ({ path, before, after }) =>
      ![before?.mode, after?.mode].includes('160000') && (isOwn(path) || !isInside(path, project.checksFolder)),
  );
  const mixed = relevant.filter(({ path }) => holdsTestSettings(path));
  const blobs = mixed.flatMap(({ before, after }) => [before?.id ?? project.commit, after?.id ?? project.commit]);
  const mustRead = mixed.length > 0 || (project.checkFiles.has(entry) && relevant.some(({ before }) => before));
  const names = [`${project.commit}:${entry}`, `${project.commit}:package.json`, ...blobs];
  const [script = '', manifest = '', ...texts] = (mustRead ? await repository.read(names) : []).map((blob) =>
    new TextDecoder().decode(blob),
  );

  const called = scriptsCalled(script, manifestOf(manifest).scripts ?? {});
  const commands = [script, ...called.values()].join('\n');
  const runners = Array.from(commands.matchAll(BARE_SCRIPT), ([, path]) => posix.normalize(path!));
  return relevant.flatMap((change): TestChange[] => {
    const { path, before, after } = change;
    const whole = { ...change, undo: { path, blob: before }, redo: { path, blob: after }, result: after?.id ?? '' };
    const index = mixed.indexOf(change);
    if (index === -1 || isTestFile(path)) {
      const isSettings = isOwn(path) || isTestSettings(path) || runners.includes(path);
      return isSettings || isTestFile(path) ? [{ ...whole, mayWeaken: isSettings || before !== undefined }] : [];
    }

    const [was = '', is = ''] = texts.slice(2 * index);
    if (basename(path).startsWith('vite')) return /\btest\s*:/.test(was + is) ? [{ ...whole, mayWeaken: true }] : [];
    const swap = path.endsWith('.toml') ? swapTables : (into: string, from: string) => swapScripts(into, from, called);
    if (swap('', was) === swap('', is)) return [];
    const [undo, redo] = [after ? { path, text: swap(is, was) } : whole.undo, { path, text: swap(was, is) }];
    return [{ ...change, undo, redo, result: swap('', is), mayWeaken: before !== undefined }];
  });
}

/** The project's own check, and the scripts among the features' checks that could run one of these files. */
export async function checksThatRun(repository: Repository, project: Project, files: string[]): Promise<string[]> {
  const scripts = [...project.checks.values()].filter((check) => !isBrowserCheck(check));
  const texts = await repository.read(scripts.map((check) => blobOf(project, check)));
  const names = files.flatMap((path) => (path.includes('/') ? [basename(path), `${path.split('/')[0]}/`] : path));
  const runs = (text: string): boolean => TEST_COMMAND.test(text) || names.some((name) => text.includes(name));
  return [projectCheck(project.checksFolder), ...scripts.filter((_, index) => runs(String(texts[index])))];
}

/** The package's scripts that `command` leads to. */
function scriptsCalled(command: string, scripts: Record<string, string>): Map<string, string> {
  const called = new Map([['', command]]);
  for (const text of called.values()) {
    for (const word of wordsOf(text)) if (Object.hasOwn(scripts, word)) called.set(word, String(scripts[word]));
  }
  called.delete('');
  return called;
}

/** The manifest `into`, with what `from` says about tests in place of its own. */
function swapScripts(into: string, from: string, called: Map<string, string>): string {
  const [target, source] = [manifestOf(into), manifestOf(from)];
  const isForTests = ([name]: [string, string]): boolean => TEST_SCRIPT.test(name) || called.has(name);
  const scripts = Object.fromEntries([
    ...Object.entries(target.scripts ?? {}).filter((script) => !isForTests(script)),
    ...Object.entries(source.scripts ?? {}).filter(isForTests),
  ]);
  const settings = Object.fromEntries(MANIFEST_KEYS.map((key) => [key, source[key]]));
  return `${JSON.stringify({ ...target, scripts, ...settings }, null, /^[ \t]+/m.exec(into)?.[0] ?? 2)}\n`;
}

function swapTables(into: string, from: string): string {
  const tables = (text: string, forTools: boolean): string[] =>
    text.split(/^(?=\[+[a-z])/m).filter((table) => TOOL_TABLE.test(table) === forTools);
  return [...tables(into, false), ...tables(from, true)].map((table) => `${table.trim()}\n`).join('\n');
}
