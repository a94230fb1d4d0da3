import { readFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { join, relative } from 'node:path';
import type { Reporter, Suite, TestCase, TestError, TestResult, TestStep } from '@playwright/test/reporter';
import { sendLine } from '../../system/json-lines.ts';
import { excerpt, head, plain } from '../../text.ts';
import type { Outcome } from '../check-run.ts';
import { suiteOptions, type FromReporter } from './messages.ts';

interface Tally extends Pick<Outcome, 'ms' | 'judged' | 'attachments'> {
  testsLeft: number;
  assertions: number;
}

/** Gives each spec file one verdict, on a channel that neither the app nor the specs' own processes have. */
export default class PawlReporter implements Reporter {
  readonly #options = suiteOptions();
  readonly #channel = new Socket({ fd: 3, readable: false }).unref();
  readonly #open = new Map<string, Tally>(
    this.#options.files.map((file) => [file, { testsLeft: 0, assertions: 0, ms: 0, judged: [], attachments: [] }]),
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
      if (tally.testsLeft === 0) this.#conclude(file, 'invalid', 'The check holds no test.');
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
    tally.assertions += assertionsIn(result.steps);
    tally.judged.push(
      ...result.annotations.flatMap(({ type, description }) => (type === 'judged' && description) || []),
    );
    tally.attachments.push(
      ...result.attachments.flatMap(({ path }) => (path && /\.(png|jpe?g|zip)$/.test(path) ? path : [])),
    );

    const output = [`${test.title}:`, ...result.errors.map(describe)].join('\n');
    if (result.errors[0]?.message?.startsWith('Error: browserType.launch'))
      this.#send({ type: 'no-browser', detail: output });
    else if (result.status === 'skipped') this.#conclude(file, 'invalid', `"${test.title}" is skipped.`);
    else if (result.status !== 'passed') this.#conclude(file, 'failed', excerpt(output, 3000) + pageOutline(result));
    else if (test.expectedStatus !== 'passed') this.#conclude(file, 'invalid', `"${test.title}" is marked to fail.`);
    else if (--tally.testsLeft > 0) return;
    else if (tally.assertions > 0) this.#conclude(file, 'passed', '');
    else this.#conclude(file, 'invalid', 'The check asserts nothing: it never calls expect.');
  }

  /** One file that cannot be loaded stops them all. It gets the blame, and the others are left to be run again. */
  onEnd(): void {
    if (this.#open.size === this.#options.files.length) {
      const files = [...this.#open.keys()];
      const named = files.filter((file) => this.#errors.some((error) => error.includes(`/${file}`)));
      for (const file of named.length > 0 ? named : files) {
        const error = this.#errors.find((text) => text.includes(`/${file}`)) ?? this.#errors.join('\n');
        this.#conclude(file, 'invalid', `The check could not be loaded.\n${head(error, 1500)}`);
      }
    }
    this.#send({ type: 'done' });
  }

  #conclude(file: string, status: Outcome['status'], output: string): void {
    const { ms, judged, attachments } = this.#open.get(file)!;
    this.#open.delete(file);
    const local = plain(output).replaceAll(`${this.#options.workspace}/`, '');
    this.#send({ type: 'outcome', outcome: { file, status, output: local, ms, judged, attachments } });
    if (this.#open.size === 0 || (status === 'failed' && this.#options.stopAtFailure)) this.#send({ type: 'done' });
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

/** What hooks and fixtures assert is about the set-up, not about the feature. */
function assertionsIn(steps: TestStep[]): number {
  const own = steps.filter((step) => step.category !== 'hook' && step.category !== 'fixture');
  return own.reduce((sum, step) => sum + Number(step.category === 'expect') + assertionsIn(step.steps), 0);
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
