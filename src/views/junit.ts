import type { Verdict, Verification } from '../api/verify.ts';
import { oneLine, plain } from '../system/text.ts';

export function junitReport({ verdicts }: Verification): string {
  const [failures, skipped] = ['failed', 'skipped'].map(
    (status) => verdicts.filter((one) => one.status === status).length,
  );
  const time = verdicts.reduce((sum, { ms }) => sum + ms, 0) / 1000;
  const totals = `name="pawl" tests="${verdicts.length}" failures="${failures}" errors="0" skipped="${skipped}" time="${time}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite ${totals}>`,
    ...verdicts.map(testCase),
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
}

function testCase({ id, title, check, status, output, ms }: Verdict): string {
  const message = `message="${escape(oneLine(output))}"`;
  const body = {
    passed: '',
    skipped: `<skipped ${message}/>`,
    failed: `<failure ${message}>${escape(output)}</failure>`,
  }[status];
  return `    <testcase name="${escape(`${id}: ${title}`)}" classname="${escape(check ?? id)}" time="${ms / 1000}">${body}</testcase>`;
}

/** XML has no way to write most control characters, so they are left out. */
function escape(text: string): string {
  return plain(text)
    .replace(/[\uFFFE\uFFFF\p{Surrogate}]/gu, '')
    .replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
