import { readFileSync, statSync } from 'node:fs';
import { REPORT_KINDS, type Report } from '../protocol/job.ts';
import { parseJson } from '../system/json-lines.ts';
import { head } from '../system/text.ts';

/** A file that is no report is ignored: the check then decides, as it does for a session that reports nothing. */
export function readReport(file: string): Report | undefined {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
  const report = parseJson<{ kind?: unknown; text?: unknown }>(new TextDecoder().decode(readFileSync(file)));
  const kind = REPORT_KINDS.find((known) => known === report?.kind);
  return kind && { kind, text: typeof report?.text === 'string' ? head(report.text, 4000) : '' };
}
