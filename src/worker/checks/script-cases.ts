/** The cases of a shell check: lines of TAP that it prints, and JUnit XML that it writes to `$PAWL_RESULTS`. */
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { criteriaIn, type Case } from '../../protocol/cases.ts';
import { isFile, readIfThere } from '../../system/files.ts';
import { oneLine, plain } from '../../system/text.ts';

const TAP = /^\s*(not )?ok\b(?: +\d+(?= |$))?(?: +-(?= |$))?(.*?)(?:(?<!\\)# *(skip|todo)\w*\b.*)?$/i;
const LONGEST_LINE = 2000;
/** A test runner may report thousands that cover no criterion by name. */
const MOST_UNNUMBERED = 50;

export class ScriptCases {
  readonly #cases: Case[] = [];
  readonly #unnumbered = { passed: 0, failed: 0, empty: 0 };
  #partial = '';

  read(output: string): void {
    const lines = (this.#partial + output).split('\n');
    this.#partial = lines.pop()!.slice(0, LONGEST_LINE);
    for (const line of lines.map((one) => plain(one.slice(0, LONGEST_LINE)))) {
      // TAP is in lower case, and Go's `ok  <tab>package` is none.
      const [match, not, name = '', directive] = (/^\s*(not )?ok( [^\t]*)?$/.test(line) && TAP.exec(line)) || [];
      if (match) this.#add(name, directive ? 'empty' : not ? 'failed' : 'passed');
    }
  }

  /** `results` is a file, or a folder of them. */
  async finish(results: string): Promise<Case[]> {
    this.read('\n');
    if (!existsSync(results)) return this.#cases;
    const { XMLParser } = await import('fast-xml-parser');
    const parser = new XMLParser({
      ignoreAttributes: false,
      htmlEntities: true,
      isArray: (name) => name === 'testcase',
    });
    const files = isFile(results) ? [results] : readdirSync(results).map((name) => join(results, name));
    for (const file of files) this.#addFromJUnit(parser.parse(readIfThere(file)));
    return this.#cases;
  }

  #addFromJUnit(node: unknown): void {
    if (typeof node !== 'object' || node === null) return;
    const { testcase = [], ...rest } = node as { testcase?: Record<string, unknown>[] };
    for (const one of testcase.filter(Boolean)) {
      const status = 'failure' in one || 'error' in one ? 'failed' : 'skipped' in one ? 'empty' : 'passed';
      this.#add(typeof one['@_name'] === 'string' ? one['@_name'] : '', status);
    }
    for (const child of Object.values(rest)) this.#addFromJUnit(child);
  }

  #add(text: string, status: Case['status']): void {
    const name = oneLine(text);
    if (criteriaIn(name).length > 0 || ++this.#unnumbered[status] <= MOST_UNNUMBERED)
      this.#cases.push({ name, status });
  }
}
