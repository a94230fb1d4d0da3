/** What `run_checks` tells an agent. */
import { criteriaIn, uncovered } from '../protocol/cases.ts';
import { whereTried, whyNotRed } from '../protocol/red.ts';
import { failuresIn } from '../protocol/results.ts';
import { count, excerpt, listed } from '../system/text.ts';
import type { Tried } from './workbench.ts';

const FAILURES_SHOWN = 3;
const WORDS = { passed: 'passes', failed: 'fails', empty: 'asserts nothing' };

export function describeTried({ results, subjects }: Tried): string {
  const failures = failuresIn(results);
  return [
    `${results.length - failures.length} of ${count(results.length, 'check')} passed.`,
    ...failures.map(
      ({ file, status, output }, index) =>
        `${file} ${status}${index < FAILURES_SHOWN ? `:\n${excerpt(output, 3000)}` : ''}`,
    ),
    ...subjects.map(describeSubject),
  ].join('\n\n');
}

function describeSubject({ criteria = [], without, result, resultWithout }: Tried['subjects'][number]): string {
  const { file, status, cases, judged } = result;
  const where = whereTried(without?.blank);
  const lines = cases.map(({ name, status: here }) => {
    const there = resultWithout?.cases.find((other) => other.name === name);
    return `- ${name}: ${WORDS[here]}${resultWithout ? `, and ${there ? WORDS[there.status] : 'is not reached'} ${where}` : ''}`;
  });
  const reached = cases.map((one) => (one.status === 'failed' ? { ...one, status: 'passed' as const } : one));
  const missing = uncovered(criteria, reached, judged);
  const covered = criteria.filter((number) => !missing.includes(number));
  const verdicts = judged.filter((text) => criteriaIn(text).length > 0).map((text) => `- ${text} (judged)`);
  const problem = resultWithout && whyNotRed(resultWithout, criteria, without?.blank);
  return [
    cases.length > 0 ? `The cases of ${file}:` : `${file} names no cases.`,
    ...lines,
    ...verdicts,
    criteria.length > 0 && `Criteria covered: ${listed(covered.map(String), 99) || 'none'}.`,
    missing.length > 0 && `Not covered${status === 'failed' ? ', or not reached' : ''}: ${missing.join(', ')}.`,
    !resultWithout && 'The app does not start without the work, so Pawl will try the check against a blank app.',
    resultWithout && (problem ? `Pawl would refuse it: it ${problem}` : `It fails ${where}, as it must.`),
    resultWithout?.status === 'invalid' && excerpt(resultWithout.output, 1000),
  ]
    .filter(Boolean)
    .join('\n');
}
