/**
 * The person's `.env` names their own database, and `init.sh` exports the job's in its place. That value has to reach
 * the session and the checks too, whether their tools read the environment or the file.
 */
import { readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import type { Assignment } from '../protocol/messages.ts';
import { definitionsIn, valueIn, withDefinitions, withValue } from '../system/dotenv.ts';
import { isFile } from '../system/files.ts';
import { environmentOf } from '../system/processes.ts';

/** A coder can edit `init.sh`, and through these it could choose what a check runs. */
const STEERS_PROGRAMS =
  /^(PATH|HOME|ENV|CDPATH|NODE_(OPTIONS|PATH)|SHELLOPTS|(BASH|LD_|DYLD_|PYTHON|PAWL_|PW_|PWDEBUG|PWTEST|PLAYWRIGHT_).*)$/;

/** These are followed whoever defines them, since a file in the commit can name the person's database too. */
const NAMES_A_DATABASE =
  /\b((?:[A-Z]+_)*(?:DB|DATABASE|POSTGRES|MYSQL|MARIADB|MONGO|MONGODB|REDIS)(?:_[A-Z]+)*|PG[A-Z]+)=/g;
/** An empty value would make a tool fall back on its file. */
const WITHHELD = 'withheld';

/** A variable's attributes, and its value. The bash of macOS cannot tell whether one is exported. */
const stateOf = (name: string): string =>
  `\${${name}+${process.platform === 'darwin' ? 'x' : `\${${name}@a}`}=$${name}}`;

/**
 * Before each command of the script, this reports the watched variables if one has changed, and waits for an answer.
 * So the files are rewritten before the app reads them, and `exec` or an early exit hides nothing.
 */
const watcherOf = (names: string[]): string => `
unset BASH_ENV
exec 219<&3 3<&-
_pawl_report() {
  local _pawl_now="${names.map(stateOf).join('\u001f')}"
  [ "$BASH_SUBSHELL" != 0 ] || [ "$_pawl_now" = "\${_pawl_seen-}" ] && return
  _pawl_seen=$_pawl_now
  { printf '%s\\0' "$_pawl_now" >&219 && read -r _pawl_now <&219; } || true
}
trap '{ _pawl_report "$_"; } 2>/dev/null' DEBUG EXIT
set -T
`;

export class JobValues {
  /** What `init.sh` has put in place of the person's values. */
  variables: Record<string, string> = {};
  readonly #assignment: Assignment;
  /** By copied file, the person's definitions. */
  readonly #definitions: Map<string, Map<string, string>>;
  readonly #persons: string[];
  #names: string[] = [];
  #swapped: string[] = [];

  constructor(assignment: Assignment) {
    const { files, handed } = assignment.provisions;
    this.#assignment = assignment;
    this.#definitions = new Map(
      files.map(({ path, base64 }) => [path, definitionsIn(Buffer.from(base64, 'base64').toString('latin1'))]),
    );
    const defined = [...this.#definitions.values()].flatMap((definitions) => [...definitions.keys()]);
    this.#persons = [...handed, ...defined];
  }

  /** Puts the person's values back, since the script may derive its own from them. Returns what to start it with. */
  prepare(script: string): { BASH_ENV: string } | undefined {
    const databases = Array.from(script.matchAll(NAMES_A_DATABASE), ([, name]) => name!);
    this.#names = [...new Set([...this.#persons, ...databases])].filter((name) => !STEERS_PROGRAMS.test(name));
    this.variables = {};
    this.#write({});
    if (this.#names.length === 0) return undefined;
    const file = join(this.#assignment.provisions.scratch, 'watch-exports.sh');
    writeFileSync(file, watcherOf(this.#names));
    return { BASH_ENV: file };
  }

  /** `env` is what the script was started with. */
  follow(channel: Duplex, env: Record<string, string>): void {
    let pending = '';
    channel.on('error', () => {});
    channel.setEncoding('utf8').on('data', (text: string) => {
      const reports = (pending + text).split('\0');
      pending = reports.pop()!;
      for (const report of reports) {
        const values = report.split('\u001f').map((state) => /^\w*x\w*=([^]*)/.exec(state)?.[1]);
        Object.assign(
          this.variables,
          this.#own(Object.fromEntries(this.#names.map((name, at) => [name, values[at]])), env),
        );
        this.#write(this.variables);
        channel.write('\n');
      }
    });
  }

  /** A value can also be set for the app alone, as in `NAME=value node server.js`, or by a script that this one runs. */
  learnFrom(processes: () => number[], env: Record<string, string>): void {
    if (this.#names.length === 0) return;
    const held = processes().map((pid) => this.#own(environmentOf(pid), env));
    this.variables = Object.assign({}, ...held, this.variables);
  }

  /** A script that failed on its way to an export must not leave the session with the person's value. */
  withhold(script: string): string[] {
    const missed = this.#names.filter((name) => !this.variables[name] && new RegExp(`\\b${name}=`).test(script));
    this.#write({ ...this.variables, ...Object.fromEntries(missed.map((name) => [name, ''])) });
    for (const name of missed) if (!this.#persons.includes(name)) this.variables[name] = WITHHELD;
    return missed;
  }

  /** The watched variables that have neither the value that the script got, nor the one in a copied file. */
  #own(seen: Record<string, string | undefined>, env: Record<string, string>): Record<string, string> {
    const isPersons = (name: string, value: string): boolean =>
      [...this.#definitions.values()].some((file) => file.has(name) && valueIn(file.get(name)!) === value);
    const values = this.#names.map((name) => [name, seen[name] ?? ''] as const);
    return Object.fromEntries(
      values.filter(([name, value]) => value && value !== env[name] && !isPersons(name, value)),
    );
  }

  #write(values: Record<string, string>): void {
    const names = [...this.#swapped, ...Object.keys(values)];
    this.#swapped = Object.keys(values);
    for (const [path, definitions] of this.#definitions) {
      const file = join(this.#assignment.provisions.workspace, path);
      const swaps = names.flatMap((name): [string, string][] => {
        const [original, value] = [definitions.get(name), values[name]];
        if (!original) return [];
        return [[name, value === undefined ? original : withValue(original, Buffer.from(value).toString('latin1'))]];
      });
      if (swaps.length === 0 || !isFile(file)) continue;
      const [text, { atime, mtime }] = [readFileSync(file, 'latin1'), statSync(file)];
      const swapped = withDefinitions(text, new Map(swaps));
      if (swapped === text) continue;
      writeFileSync(file, swapped, 'latin1');
      // A file that changes after the agent has started is taken for its work.
      utimesSync(file, atime, mtime);
    }
  }
}
