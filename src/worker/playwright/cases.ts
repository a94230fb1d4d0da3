import type { TestCase, TestResult, TestStep } from '@playwright/test/reporter';
import { criteriaIn, type Case } from '../../protocol/cases.ts';
import { oneLine } from '../../system/text.ts';
import { STEP_PICTURE } from './messages.ts';

/** A test is a case, and so is each of its steps that is named after a criterion. */
export function casesOf(test: TestCase, result: TestResult): Case[] {
  const caseOf = (name: string, failed: boolean, steps: TestStep[], picture: string): Case => ({
    name: oneLine(name),
    status: failed ? 'failed' : assertsIn(steps) ? 'passed' : 'empty',
    picture: result.attachments.find((one) => one.name === picture)?.path,
  });
  const named = (steps: TestStep[]): Case[] =>
    own(steps).flatMap((step) => [
      ...(step.category === 'test.step' && criteriaIn(step.title).length > 0
        ? [caseOf(step.title, Boolean(step.error), step.steps, STEP_PICTURE + step.title)]
        : []),
      ...named(step.steps),
    ]);

  // The path begins with the run, the project and the file.
  const path = test.titlePath().slice(3);
  const name = criteriaIn(test.title).length > 0 ? test.title : path.join(' › ');
  const failed = result.status !== 'passed' && result.status !== 'skipped';
  return [caseOf(name, failed, result.steps, 'screenshot'), ...named(result.steps)];
}

/** An assertion whose failure was caught and ignored does not count. */
function assertsIn(steps: TestStep[]): boolean {
  return own(steps).some((step) => (step.category === 'expect' ? !step.error : assertsIn(step.steps)));
}

/** What hooks and fixtures assert is about the set-up, not about the feature. */
function own(steps: TestStep[]): TestStep[] {
  return steps.filter((step) => step.category !== 'hook' && step.category !== 'fixture');
}
