import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { styleText } from 'node:util';
import { NOT_SPLIT } from '../../api/proof-words.ts';
import { verify, type CriterionVerdict, type Verdict, type Verification } from '../../api/verify.ts';
import { oneLine, plain } from '../../system/text.ts';
import { junitReport } from '../../views/junit.ts';
import type { Flags } from '../flags.ts';
import { interruptSignal } from '../interrupt.ts';

export async function verifyCommand(
  ids: string[],
  { json, junit, ...options }: Flags & { junit?: string; sandbox: boolean },
): Promise<void> {
  if (junit) mkdirSync(dirname(junit), { recursive: true });
  const verification = await verify({ ...options, ids, signal: interruptSignal() });
  console.log(json ? JSON.stringify(verification) : describe(verification));
  if (junit) writeFileSync(junit, junitReport(verification));
  process.exitCode = verification.passed ? 0 : 1;
}

function describe({ commit, verdicts }: Verification): string {
  const [passed, failed, skipped] = ['passed', 'failed', 'skipped'].map((status) =>
    verdicts.filter((one) => one.status === status),
  );
  const tally = `${passed!.length} passed, ${failed!.length} failed${skipped!.length > 0 ? `, ${skipped!.length} not built or without a check` : ''}`;
  const outdated = skipped!.filter(({ ms }) => ms > 0);
  return [
    ...passed!.map(line),
    ...outdated.map(line),
    ...failed!.map(line),
    '',
    `${commit.slice(0, 7)}: ${tally}`,
  ].join('\n');
}

const MARKS: Record<CriterionVerdict['status'], string> = {
  passed: styleText('green', '✓'),
  judged: styleText('yellow', '✓'),
  skipped: styleText('dim', '·'),
  failed: styleText('red', '✗'),
};

function line({ id, title, status, criteria, flaky, output, evidence }: Verdict): string {
  const notes = [
    flaky && styleText('yellow', ' (flaky)'),
    !criteria && id !== '_project' && styleText('dim', ` (${NOT_SPLIT})`),
  ];
  const parts = (criteria ?? []).map((one) => {
    const note = { judged: ' (judged)', skipped: ' (not reached)', passed: '', failed: '' }[one.status];
    return `  ${MARKS[one.status]} ${oneLine(`${one.number}: ${one.text}`, 200)}${note}`;
  });
  const said = status === 'passed' ? [] : [[plain(output), ...evidence].join('\n').replace(/^/gm, '    ')];
  return [
    `${MARKS[status]} ${oneLine(`${id}: ${title}`, 76)}${notes.filter(Boolean).join('')}`,
    ...parts,
    ...said,
  ].join('\n');
}
