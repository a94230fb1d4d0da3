import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { styleText } from 'node:util';
import { verify, type Verdict, type Verification } from '../../api/verify.ts';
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
  return [...passed!.map(line), ...failed!.map(line), '', `${commit.slice(0, 7)}: ${tally}`].join('\n');
}

function line({ id, title, status, flaky, output, evidence }: Verdict): string {
  const name = oneLine(`${id}: ${title}`, 76);
  if (status === 'passed') return `${styleText('green', '✓')} ${name}${flaky ? styleText('yellow', ' (flaky)') : ''}`;
  return `${styleText('red', '✗')} ${name}\n${[plain(output), ...evidence].join('\n').replace(/^/gm, '    ')}`;
}
