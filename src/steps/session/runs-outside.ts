/** Notify commands and git's filters run outside the sandbox, so no session may change a file that one of them runs. */
import { posix } from 'node:path';
import { scriptsIn } from '../../project/manifest.ts';
import { filterCommands } from '../../repo/conversions.ts';
import type { Change, Repository } from '../../repo/repository.ts';
import type { Settings } from '../../settings/schema.ts';
import { wordsOf } from '../../system/text.ts';

const SCRIPT = /\.(sh|bash|zsh|[cm]?[jt]s|py|rb|pl|php|awk|jq)$/;
/** What an interpreter adds to a name that it is given. */
const ENDINGS = ['.js', '.cjs', '.mjs', '.ts', '.py', '.rb', '/index.js', '/__main__.py', '/__init__.py'];
const TAKES_A_MODULE = /^(node|bun|tsx|-m|require|require_relative|import|from)$/;
const RECIPES = new Map([
  ['make', ['Makefile', 'makefile', 'GNUmakefile']],
  ['just', ['justfile', 'Justfile']],
  ['task', ['Taskfile.yml', 'Taskfile.yaml']],
]);
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
const WHY = 'a notify command or a git filter runs it outside the sandbox, so only the person can change it';

/** By path, those of `changes` that would alter what runs outside, each with the reason. */
export async function runsOutside(
  repository: Repository,
  settings: Settings,
  commit: string,
  changes: Change[],
): Promise<Map<string, string>> {
  const notify = settings.notify.flatMap((target) => ('command' in target ? target.command : []));
  const filters = (await filterCommands(repository)).map(([, command]) => command);
  if (notify.length + filters.length === 0) return new Map();

  const starts = repository.folder ? ['.', repository.folder] : ['.'];
  const reach = new Reach(repository.whole, commit, starts);
  for (const command of [...notify, ...filters]) await reach.follow(command, '.', true);
  const found = new Map<string, string>(
    changes.flatMap(({ path }) => (reach.files.has(repository.toRoot(path)) ? [[path, WHY] as const] : [])),
  );

  const manifests = ['package.json', repository.fromRoot('package.json')];
  for (const { path, before, after } of changes.filter((change) => manifests.includes(change.path))) {
    const [was, is] = (await repository.read([before?.id ?? commit, after?.id ?? commit])).map(scriptsIn);
    const changed = [...reach.scripts].find((name) => was![name] !== is![name]);
    if (changed) found.set(path, `a notify command runs its script "${changed}", which only the person can change`);
  }
  return found;
}

/** The project's files and package scripts that some commands lead to. */
class Reach {
  readonly files = new Set<string>();
  readonly scripts = new Set<string>();
  readonly #repository: Repository;
  readonly #commit: string;
  /** The folders in which a command may start: the root, and the project's. */
  readonly #starts: string[];

  constructor(repository: Repository, commit: string, starts: string[]) {
    this.#repository = repository;
    this.#commit = commit;
    this.#starts = starts;
  }

  /** A command names any file that it mentions. A script mentions data too, so there only other scripts count. */
  async follow(text: string, folder: string, isCommand: boolean): Promise<void> {
    const words = wordsOf(text).filter((word) => word.length < 300);
    const entered = words.filter((_, index) => words[index - 1] === 'cd');
    const folders = new Set([folder, ...['.', ...entered].flatMap((one) => this.#fromStarts(one))]);
    const names = words.flatMap((word, index) => this.#namesIn(word, TAKES_A_MODULE.test(words[index - 1] ?? '')));
    const paths = [...new Set([...folders].flatMap((from) => names.map((name) => posix.join(from, name))))].filter(
      (path) => !/^(\.\.?(\/|$)|\/)/.test(path),
    );
    const contents = await this.#repository.read(paths.map((path) => `${this.#commit}:${path}`));

    for (const [index, path] of paths.entries()) {
      const body = contents[index]?.toString();
      const isScript = SCRIPT.test(path) || Boolean(body?.startsWith('#!'));
      // One that is not there yet would run as soon as a session wrote it.
      const counts = isCommand ? body !== undefined || isScript || path.includes('/') : body !== undefined && isScript;
      if (!counts || this.files.has(path)) continue;
      await this.#add(path);
      if (body && isScript) await this.follow(body, posix.dirname(path), false);
    }

    for (const word of words) for (const file of RECIPES.get(word) ?? []) if (isCommand) this.#addAtStarts(file);
    if (words.some((word) => PACKAGE_MANAGER.test(word))) await this.#followScripts(words);
  }

  /** With the file behind it, if it is a link. */
  async #add(file: string): Promise<void> {
    if (this.files.has(file)) return;
    this.files.add(file);
    const blob = (await this.#repository.files(this.#commit, [file])).get(file);
    if (blob?.mode !== '120000') return;
    const target = posix.join(posix.dirname(file), String((await this.#repository.read([blob.id]))[0]));
    if (!target.startsWith('..')) await this.#add(target);
  }

  async #followScripts(words: string[]): Promise<void> {
    const manifests = this.#fromStarts('package.json').map((path) => `${this.#commit}:${path}`);
    const tables = (await this.#repository.read(manifests)).map(scriptsIn);
    const called = words.filter(
      (word) => tables.some((table) => Object.hasOwn(table, word)) && !this.scripts.has(word),
    );
    for (const name of called.flatMap((word) => [word, `pre${word}`, `post${word}`])) {
      this.scripts.add(name);
      // This file can make npm run any program in place of the shell.
      this.#addAtStarts('.npmrc');
      await this.follow(tables.map((table) => table[name]).join('\n'), '.', true);
    }
  }

  #fromStarts(path: string): string[] {
    return this.#starts.map((start) => posix.join(start, path));
  }

  #addAtStarts(name: string): void {
    for (const path of this.#fromStarts(name)) this.files.add(path);
  }

  /** The paths that a word could mean, without the project's folder or a variable in front. */
  #namesIn(word: string, isModule: boolean): string[] {
    const path = word.replace(`${this.#repository.root}/`, '').replace(/^.*\$\{?\w*\}?\/|^\//, '');
    if (!isModule || SCRIPT.test(path)) return [path];
    const stem = path.includes('/') ? path : path.replaceAll('.', '/');
    return [path, ...ENDINGS.map((ending) => stem + ending)];
  }
}
