/** `.pawl/proofs/ID.json`: what Pawl observed of a feature. It lands with the work, so any clone can tell the truth. */
import * as z from 'zod';
import { UserError } from '../system/errors.ts';
import { parseJson } from '../system/json-lines.ts';

/** It goes up when an older Pawl could misread a proof. */
export const PROOF_FORMAT = 1;

const text = z.string();
const commit = text.regex(/^[\da-f]+$/);
const outcome = z.enum(['passed', 'failed', 'empty']);
/** Lists hold objects, which formatters leave as they are written here. */
const texts = z.array(z.object({ text })).default([]);

const failure = z.discriminatedUnion('against', [
  z.object({ against: z.literal('before'), commit }),
  z.object({ against: z.literal('blank') }),
]);

const schema = z.object({
  format: z.literal(PROOF_FORMAT),
  id: text,
  criteria: texts,
  /** Of the criteria. */
  digest: text.default(''),
  /** False from the moment that the feature is reopened. */
  passed: z.boolean().default(false),
  check: text.optional(),
  /** The check, and the helpers that it uses. */
  files: z.array(z.object({ path: text, blob: text, author: z.enum(['tester', 'initializer', 'person']) })),
  /** Where this version of a tester's check was seen to fail. */
  failed: failure.optional(),
  /** The commit that the feature first landed on. A repaired check has to fail there. */
  absentAt: commit.optional(),
  /** Each criterion is held to a case. */
  split: z.boolean().default(false),
  cases: z.array(z.object({ name: text, with: outcome, without: outcome.optional() })).default([]),
  verdicts: texts,
  alone: z.boolean().optional(),
  /** What was done to the check, or to the project's tests, for the sake of `task`. */
  revisions: z
    .array(
      z.object({
        kind: z.enum(['repair', 'second-look', 'accepted-tests', 'cut-tests']),
        task: text,
        text: text.optional(),
      }),
    )
    .default([]),
});

export type ProofRecord = z.output<typeof schema>;

/** How a tester's check was seen to fail: on a tree without the work, or only against a blank app. */
export type Proof = z.output<typeof failure>;

export function newRecord(facts: Omit<z.input<typeof schema>, 'format'>): ProofRecord {
  return schema.parse({ ...facts, format: PROOF_FORMAT });
}

export function parseRecord(contents: Buffer | undefined, path: string): ProofRecord {
  const json = parseJson<{ format?: number }>(new TextDecoder().decode(contents));
  if (Number(json?.format) > PROOF_FORMAT) throw new UserError(`${path} was written by a newer Pawl.`, 'Upgrade Pawl.');
  const { data } = schema.safeParse(json);
  if (data) return data;
  throw new UserError(`${path} is not a proof as Pawl writes it.`, 'Restore it from git, or remove it, and commit.');
}

export function recordText(record: ProofRecord): string {
  return `${JSON.stringify(newRecord(record), null, 2)}\n`;
}
