/** What the settings `env` and `copy` hand to jobs. A model's key is never among it. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Provisions } from '../protocol/messages.ts';
import type { Settings } from '../settings/schema.ts';
import { definitionsIn, valueIn } from '../system/dotenv.ts';
import { UserError } from '../system/errors.ts';
import { isFile, realPathOf } from '../system/files.ts';
import { pick } from './job-home.ts';

const LARGEST_COPY_MB = 100;
const SECRET_NAME = /key|token|secret|passw|credential/i;
const MEANT_FOR_THE_PAGE = /public|publishable/i;
/** A shorter value, or a plain word such as `postgres`, turns up in honest code. */
const DISTINCTIVE = /^(?![a-z]+$)[!-~]{8,}$/;

export class Handouts {
  readonly #settings: Settings;
  readonly #env: NodeJS.ProcessEnv;
  readonly #project: string;
  readonly #modelKeys: string[];

  /** `modelKeys` are the names of the variables whose values no job may get. Throws if `copy` cannot be obeyed. */
  constructor(settings: Settings, env: NodeJS.ProcessEnv, project: string, modelKeys: string[]) {
    this.#settings = settings;
    this.#env = env;
    this.#project = project;
    this.#modelKeys = modelKeys.flatMap((name) => env[name]?.trim() || []);
    this.#paths();
  }

  variables(): Record<string, string> {
    const named = Object.entries(pick(this.#env, this.#settings.env));
    return Object.fromEntries(named.filter(([, value]) => !this.#modelKeys.includes(value.trim())));
  }

  files(): Provisions['files'] {
    return this.#paths().map((path) => ({
      path,
      mode: statSync(join(this.#project, path)).mode & 0o777,
      base64: Buffer.from(this.#read(path), 'latin1').toString('base64'),
    }));
  }

  /** The values among them that must not end up in a commit. */
  secrets(): string[] {
    const copied = this.#paths().flatMap((path) =>
      Array.from(definitionsIn(this.#read(path)), ([name, definition]) => [name, valueIn(definition)] as const),
    );
    return [...Object.entries(this.variables()), ...copied]
      .map(([name, value]) =>
        SECRET_NAME.test(name) && !MEANT_FOR_THE_PAGE.test(name) ? value : (URL.parse(value)?.password ?? ''),
      )
      .filter((value) => DISTINCTIVE.test(value) && !/^(\.{0,2}\/|https?:\/\/[^@]*$)/.test(value));
  }

  /** As latin1, which keeps every byte. */
  #read(path: string): string {
    const contents = readFileSync(join(this.#project, path), 'latin1');
    return this.#modelKeys.reduce((rest, key) => rest.replaceAll(key, ''), contents);
  }

  #paths(): string[] {
    let bytes = 0;
    const filesAt = (path: string): string[] => {
      const full = join(this.#project, path);
      if (!isFile(full)) {
        const entries = readdirSync(full, { withFileTypes: true });
        return entries
          .filter((entry) => entry.isDirectory() || isFile(join(full, entry.name)))
          .flatMap(({ name }) => filesAt(`${path}/${name}`));
      }
      if ((bytes += statSync(full).size) <= LARGEST_COPY_MB * 1e6) return [path];
      throw new UserError(
        `What pawl.json says to copy is larger than ${LARGEST_COPY_MB} MB, and would be written for every job.`,
        'Have init.sh make it, or keep it outside the project and list it in "allowRead".',
      );
    };
    return this.#settings.copy.flatMap((path) => {
      if (realPathOf(join(this.#project, path))) return filesAt(path);
      throw new UserError(
        `pawl.json says to copy ${path}, and there is no such file.`,
        'Create it, or take it out of "copy" and commit.',
      );
    });
  }
}
