/** A check is made of cases, and a case's name says which criteria it covers. Pure, and a browser can bundle it. */
import { listed } from '../system/text.ts';

export interface Case {
  name: string;
  /** `empty` is one that was skipped, or in which no assertion ran. It counts for nothing. */
  status: 'passed' | 'failed' | 'empty';
  /** The page as the case ended: a path inside the worker, and outside it the name of a piece of evidence. */
  picture?: string;
}

/** Test runners put the names of enclosing groups in front. */
const NUMBERS = /(?:^|\s[>›]\s)\s*(\d+(?:\s*,\s*\d+)*)\s*:/;

/** `1,3: a title` covers the first and the third. */
export function criteriaIn(name: string): number[] {
  return NUMBERS.exec(name)?.[1]!.split(',').map(Number) ?? [];
}

/** Those of `needed` that have neither a case that passed nor a verdict. */
export function uncovered(needed: number[], cases: Case[], verdicts: string[]): number[] {
  const names = cases.flatMap(({ name, status }) => (status === 'passed' ? name : []));
  const covered = new Set([...names, ...verdicts].flatMap(criteriaIn));
  return needed.filter((number) => !covered.has(number));
}

/** For the tester, and for whoever wrote a script that knows nothing of cases. */
export function explainUncovered(file: string, missing: number[], cases: Case[]): string {
  const [first] = missing;
  const isEmpty = cases.some(({ name, status }) => status === 'empty' && criteriaIn(name).includes(first!));
  const how = file.endsWith('.sh')
    ? `print a line of TAP such as "ok - ${first}: what was seen" after asserting it, or write JUnit XML to $PAWL_RESULTS`
    : `name a test or a test.step "${first}: what is seen", and call expect in it`;
  return [
    `No case covers ${missing.length === 1 ? 'criterion' : 'criteria'} ${listed(missing.map(String), 20)}.`,
    ...(isEmpty ? [`The case for ${first} is skipped or asserts nothing.`] : []),
    `Each criterion needs a case whose name begins with its number: ${how}.`,
  ].join('\n');
}
