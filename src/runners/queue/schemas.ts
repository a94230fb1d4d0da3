/** Whatever comes out of the queue is untrusted. `toZod` makes the compiler hold each schema to its type. */
import * as z from 'zod';
import { AGENT_NAMES, PROVIDER_NAMES } from '../../protocol/agents.ts';
import {
  REPORT_KINDS,
  ROLES,
  type ChecksResult,
  type Job,
  type JobEvent,
  type SessionResult,
} from '../../protocol/job.ts';
import { TOOLS } from '../../protocol/tools.ts';
import { projectPath, repositoryPath } from '../../settings/schema.ts';
import { LONGEST_TIMER } from '../../system/duration.ts';
import { idSchema } from './protocol.ts';

const text = z.string();
const flag = z.boolean().optional();
const commit = text.regex(/^([\da-f]{40}|[\da-f]{64})$/, 'expected the id of a commit');
const timeout = z.number().positive().max(LONGEST_TIMER);
const criteria = z.array(z.int()).optional();

const anyJob = {
  id: idSchema,
  commit,
  folder: z.union([z.literal(''), projectPath]),
  checksFolder: projectPath,
  url: z.url({ protocol: /^https?$/ }).optional(),
  startTimeout: timeout.optional(),
  checkTimeout: timeout,
};

export const jobSchema = z.toZod<Job>()(
  z.discriminatedUnion('kind', [
    z.object({
      ...anyJob,
      kind: z.literal('session'),
      role: z.enum(ROLES),
      feature: text.optional(),
      attempt: z.int(),
      variables: z.record(text.startsWith('PAWL_'), text),
      subjects: z.array(
        z.object({
          id: text,
          criteria,
          without: z.object({ commit, afterStart: commit.optional(), blank: flag }).optional(),
        }),
      ),
      prompt: text,
      tools: z.array(z.enum(TOOLS)),
      servers: z.record(
        text.regex(/^[\w-]+$/),
        z.object({ command: text, args: z.array(text), env: z.record(text, text) }),
      ),
      begun: z.array(z.object({ path: repositoryPath, mode: z.int(), base64: text })).optional(),
      mentioned: commit.optional(),
      agent: z.object({
        name: z.enum([...AGENT_NAMES, 'command', 'acp']),
        command: text.optional(),
        provider: z.enum(PROVIDER_NAMES).optional(),
        model: text.optional(),
      }),
      planFile: projectPath,
      needsBrowser: flag,
      unlessPasses: projectPath.optional(),
      ref: text.startsWith('refs/pawl/'),
      ignored: text.optional(),
      allowCommit: z.array(text.min(1)).optional(),
      budget: z.number().optional(),
      handOverAt: z.int().positive(),
      sessionTimeout: timeout,
      idleTimeout: timeout,
    }),
    z.object({
      ...anyJob,
      kind: z.literal('checks'),
      branch: commit,
      afterStart: commit.optional(),
      works: z.array(commit).optional(),
      pristine: flag,
      checks: z.array(
        z.object({
          file: projectPath,
          retries: z.int().min(0),
          first: flag,
          likely: flag,
          disputable: flag,
          twice: flag,
          last: flag,
          alone: flag,
          criteria,
        }),
      ),
      inquiry: projectPath.optional(),
      expect: z.enum(['pass', 'fail', 'fail-blank']),
      failFast: z.boolean(),
      width: z.int().min(1).max(64).optional(),
    }),
  ]),
);

export const eventSchema = z.toZod<JobEvent>()(
  z.discriminatedUnion('type', [
    z.object({ type: z.literal('assigned'), machine: text }),
    z.object({ type: z.literal('offered'), session: text }),
    z.object({ type: z.literal('agent-started') }),
    z.object({
      type: z.literal('transcript'),
      entry: z.object({
        kind: z.enum(['prompt', 'text', 'tool', 'result', 'output', 'pawl']),
        text,
        tool: text.optional(),
        call: text.optional(),
        failed: flag,
      }),
    }),
    z.object({ type: z.literal('cost'), usd: z.number().min(0), tokens: z.number().min(0), model: text.optional() }),
    z.object({ type: z.literal('features'), features: z.array(z.object({ id: text, title: text })) }),
    z.object({ type: z.literal('phase'), phase: z.enum(['installing', 'starting', 'checking']) }),
    z.object({ type: z.literal('checked'), file: text, passed: z.boolean() }),
    z.object({ type: z.literal('evidence'), name: text, base64: text }),
    z.object({ type: z.literal('host-denied'), host: text }),
  ]),
);

const interrupted = z.object({ kind: z.literal('interrupted') });
const unable = z.object({ kind: z.literal('unable'), detail: text, lasting: z.boolean() });

export const sessionResultSchema = z.toZod<SessionResult>()(
  z.object({
    ending: z.discriminatedUnion('kind', [
      z.object({ kind: z.literal('finished') }),
      z.object({ kind: z.literal('needless') }),
      z.object({ kind: z.literal('context-full') }),
      interrupted,
      z.object({ kind: z.enum(['crashed', 'timed-out']), detail: text }),
      z.object({ kind: z.literal('abandoned'), detail: text }),
      z.object({ kind: z.literal('limit'), detail: text, until: z.number().optional() }),
      z.object({ kind: z.literal('refused'), detail: text }),
      unable,
    ]),
    report: z.object({ kind: z.enum(REPORT_KINDS), text }).optional(),
  }),
);

const checkResult = z.object({
  file: text,
  status: z.enum(['passed', 'failed', 'invalid']),
  quirk: z.enum(['collides', 'flaky', 'died']).optional(),
  cases: z.array(z.object({ name: text, status: z.enum(['passed', 'failed', 'empty']), picture: text.optional() })),
  asksAlone: flag,
  findings: z
    .object({ repeated: z.int(), fresh: z.int(), crowded: z.boolean(), disturber: text.optional(), died: z.boolean() })
    .optional(),
  output: text,
  ms: z.number(),
  processorMs: z.number().optional(),
  evidence: z.array(text),
  judged: z.array(text),
});

export const checksResultSchema = z.toZod<ChecksResult>()(
  z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('ran'), results: z.array(checkResult) }),
    z.object({ kind: z.literal('app-failed'), detail: text, lacks: z.array(text).optional() }),
    interrupted,
    unable,
  ]),
);
