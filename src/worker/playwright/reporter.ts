import { readFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { join, relative } from 'node:path';
import type { Reporter, Suite, TestCase, TestError, TestResult } from '@playwright/test/reporter';
import { sendLine } from '../../system/json-lines.ts';
import { excerpt, head, plain } from '../../system/text.ts';
import type { CheckAttempt } from '../checks/kind.ts';
import { casesOf } from './cases.ts';
import { STEP_PICTURE, suiteOptions, type FromReporter } from './messages.ts';

type Verdict = Pick<CheckAttempt, 'status' | 'output'>;

interface Tally extends Pick<CheckAttempt, 'cases' | 'ms' | 'judged' | 'attachments'> {
  testsLeft: number;
  /** Of the first test that did not pass. */
  verdict?: Verdict;
}

const PASSED: Verdict = { status: 'passed', output: '' };

/** Reports each spec file's cases, on a channel that neither the app nor the specs' own processes have. */
export default class PawlReporter implements Reporter {
  readonly #options = suiteOptions();
  readonly #channel = new Socket({ fd: 3, readable: false }).unref();
  readonly #open = new Map<string, Tally>(
    this.#options.files.map((file) => [file, { testsLeft: 0, cases: [], ms: 0, judged: [], attachments: [] }]),
  );
  readonly #errors: string[] = [];

  /** Playwright runs files by name and has no setting for the order, so this sorts its own list. */
  async preprocess({ suite }: { suite: Suite }): Promise<void> {
    const rank = new Map(this.#options.files.map((file, index) => [join(this.#options.workspace, file), index]));
    const files = (suite.suites[0] as unknown as { _entries: Suite[] } | undefined)?._entries;
    files?.sort((a, b) => rank.get(a.location!.file)! - rank.get(b.location!.file)!);
  }

  onBegin(_: unknown, suite: Suite): void {
    this.#send({ type: 'loaded' });
    // With no test at all, some file could not be loaded. The errors that say which come later.
    if (suite.allTests().length === 0) return;
    for (const test of suite.allTests()) this.#open.get(this.#fileOf(test))!.testsLeft++;
    for (const [file, tally] of this.#open) {
      if (tally.testsLeft === 0) this.#conclude(file, 'The check holds no test.');
    }
  }

  onError(error: TestError): void {
    this.#errors.push(`${describe(error)}\n${error.location?.file ?? ''}\n${error.stack ?? ''}`);
  }

  onTestEnd(test: TestCase, result: TestResult): void {
    const file = this.#fileOf(test);
    const tally = this.#open.get(file);
    if (!tally || result.status === 'interrupted') return;
    tally.ms += result.duration;
    tally.cases.push(...casesOf(test, result));
    tally.judged.push(
      ...result.annotations.flatMap(({ type, description }) => (type === 'judged' && description) || []),
    );
    tally.attachments.push(
      ...result.attachments.flatMap(({ name, path }) =>
        path && !name.startsWith(STEP_PICTURE) && /\.(png|jpe?g|zip)$/.test(path) ? path : [],
      ),
    );

    if (result.errors[0]?.message?.startsWith('Error: browserType.launch'))
      return this.#send({ type: 'no-browser', detail: describeFailure(test, result) });
    tally.verdict ??= faultOf(test, result);
    if (--tally.testsLeft > 0 && !(tally.verdict && this.#options.stopAtFailure)) return;
    const isSilent = !tally.verdict && tally.cases.every(({ status }) => status === 'empty');
    this.#conclude(file, isSilent ? 'The check asserts nothing: it never calls expect.' : undefined);
  }

  /** One file that cannot be loaded stops them all. It gets the blame, and the others are left to be run again. */
  onEnd(): void {
    if (this.#open.size === this.#options.files.length) {
      const files = [...this.#open.keys()];
      const named = files.filter((file) => this.#errors.some((error) => error.includes(`/${file}`)));
      for (const file of named.length > 0 ? named : files) {
        const error = this.#errors.find((text) => text.includes(`/${file}`)) ?? this.#errors.join('\n');
        this.#conclude(file, `The check could not be loaded.\n${head(error, 1500)}`);
      }
    }
    this.#send({ type: 'done' });
  }

  /** `invalid` says what is wrong with the file as a whole. */
  #conclude(file: string, invalid?: string): void {
    const { testsLeft: _left, verdict, ...tally } = this.#open.get(file)!;
    this.#open.delete(file);
    const { status, output }: Verdict = invalid ? { status: 'invalid', output: invalid } : (verdict ?? PASSED);
    this.#send({ type: 'attempt', attempt: { file, status, output: this.#local(output), ...tally } });
    const stops = this.#options.stopAtFailure && status === 'failed';
    if (this.#open.size === 0 || stops) this.#send({ type: 'done' });
  }

  #local(output: string): string {
    return plain(output).replaceAll(`${this.#options.workspace}/`, '');
  }

  #fileOf(test: TestCase): string {
    let suite = test.parent;
    while (suite.type !== 'file') suite = suite.parent!;
    return relative(this.#options.workspace, suite.location!.file);
  }

  #send(message: FromReporter): void {
    sendLine(this.#channel, message);
  }
}

function faultOf(test: TestCase, result: TestResult): Verdict | undefined {
  if (result.status === 'skipped') return { status: 'invalid', output: `"${test.title}" is skipped.` };
  if (result.status !== 'passed')
    return { status: 'failed', output: excerpt(describeFailure(test, result), 3000) + pageOutline(result) };
  if (test.expectedStatus !== 'passed') return { status: 'invalid', output: `"${test.title}" is marked to fail.` };
  return undefined;
}

function describeFailure(test: TestCase, result: TestResult): string {
  return [`${test.title}:`, ...result.errors.map(describe)].join('\n');
}

function describe(error: TestError): string {
  return [error.message ?? error.value, error.snippet].filter(Boolean).join('\n');
}

/** What the page showed at the failure, in a form that a model can read. */
function pageOutline(result: TestResult): string {
  const path = result.attachments.find(({ name }) => name === 'error-context')?.path;
  const outline = path && /```yaml\n([^]*?)```/.exec(readFileSync(path, 'utf8'))?.[1];
  return outline ? `\nThe page:\n${head(outline, 1500)}` : '';
}
