import { criteriaIn } from '../protocol/cases.ts';
import type { ProofRecord } from './proofs.ts';

const REVISIONS = {
  repair: 'a ruling changed its check',
  'second-look': 'a coder who had read its check made it pass',
  'accepted-tests': "it changed the project's own tests",
  'cut-tests': 'it removed tests, or changed how they run',
};

/** What makes a proof worth a closer look, the gravest first. */
export function doubtsAbout({ failed, cases, verdicts, revisions }: ProofRecord): string[] {
  const numbers = new Set(cases.flatMap(({ name }) => criteriaIn(name)));
  const unfailing = [...numbers].filter((number) =>
    cases.every(({ name, without }) => !criteriaIn(name).includes(number) || without === 'passed'),
  );
  return [
    ...(failed?.against === 'blank' ? ['its check was seen to fail only against a blank app'] : []),
    ...unfailing.map((number) => `the case for criterion ${number} passes without the work`),
    ...(verdicts.length > 0 ? ["it rests on a tester's verdict"] : []),
    ...new Set(revisions.map(({ kind }) => REVISIONS[kind])),
  ];
}
