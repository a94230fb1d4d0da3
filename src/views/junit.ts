import type { Verdict, Verification } from '../api/verify.ts';
import { oneLine, plain } from '../system/text.ts';

type TestCase = Pick<Verdict, 'status' | 'output' | 'ms'> & { name: string; file: string };

export function junitReport({ verdicts }: Verification): string {
  const cases = verdicts.flatMap(casesOf);
  const [failures, skipped] = ['failed', 'skipped'].map(
    (status) => cases.filter((one) => one.status === status).length,
  );
  const time = verdicts.reduce((sum, { ms }) => sum + ms, 0) / 1000;
  const totals = `name="pawl" tests="${cases.length}" failures="${failures}" errors="0" skipped="${skipped}" time="${time}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite ${totals}>`,
    ...cases.map(testCase),
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
}

/** One for each criterion. The check as a whole is one if it is not split, or fails outside its criteria's cases. */
function casesOf({ id, title, check, criteria = [], ...verdict }: Verdict): TestCase[] {
  const whole = { ...verdict, name: `${id}: ${title}`, file: check ?? id };
  const parts = criteria.map(({ number, text, status }): TestCase => ({
    ...whole,
    name: `${whole.name} › ${number}: ${text}`,
    status: status === 'judged' ? 'passed' : status,
    output: status === 'skipped' ? 'Not reached.' : whole.output,
    ms: Math.round(whole.ms / criteria.length),
  }));
  const isExplained =
    parts.length > 0 && (whole.status !== 'failed' || parts.some(({ status }) => status === 'failed'));
  return isExplained ? parts : [...parts, whole];
}

function testCase({ name, file, status, output, ms }: TestCase): string {
  const message = `message="${escape(oneLine(output))}"`;
  const body = {
    passed: '',
    skipped: `<skipped ${message}/>`,
    failed: `<failure ${message}>${escape(output)}</failure>`,
  }[status];
  return `    <testcase name="${escape(name)}" classname="${escape(file)}" time="${ms / 1000}">${body}</testcase>`;
}

/** XML has no way to write most control characters, so they are left out. */
function escape(text: string): string {
  return plain(text)
    .replace(/[\uFFFE\uFFFF\p{Surrogate}]/gu, '')
    .replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
