import { posix } from 'node:path';
import * as z from 'zod';
import { AGENT_NAMES, PROVIDER_NAMES } from '../protocol/agents.ts';
import { ROLES } from '../protocol/job.ts';
import { DURATION, parseDuration } from '../system/duration.ts';

const INSIDE = 'expected a path inside the project';

const duration = z
  .string()
  .regex(DURATION, 'expected a duration such as 90s or 45m')
  .transform(parseDuration)
  .refine((ms) => ms > 0, 'expected a duration above zero');

/** In a monorepo, it may begin with `../`. */
export const repositoryPath = z
  .string()
  .transform((path) => posix.normalize(path).replace(/\/$/, ''))
  .refine((path) => !/^(\.\.?|\.git|)(\/|$)|\p{Cc}/u.test(path.replace(/^(\.\.\/)+/, '')), INSIDE);

export const projectPath = repositoryPath.refine((path) => !path.startsWith('../'), INSIDE);

const agentChoice = z.strictObject({
  agent: z.enum(AGENT_NAMES).optional().describe('The agent program, or attached for your own. The default is claude.'),
  agentCommand: z.string().min(1).optional().describe('Any program as the agent. It gets the prompt on stdin.'),
  acpCommand: z.string().min(1).optional().describe('Any Agent Client Protocol server as the agent.'),
  provider: z.enum(PROVIDER_NAMES).optional().describe('Whose model API opencode or a command may call with your key.'),
  model: z.string().min(1).optional().describe("The model, by the agent's own name for it."),
});

const mcpServers = z.record(
  z.string().regex(/^(?!(pawl|browser)$)[a-z][\w-]{0,30}$/i, 'expected a short name other than pawl or browser'),
  z.strictObject({
    type: z.literal('stdio').optional(),
    command: z.string().min(1),
    args: z.array(z.string()).default([]),
    env: z.record(z.string(), z.string()).default({}),
  }),
);

const on = z
  .array(z.enum(['done', 'blocked', 'question', 'limit', 'landing']))
  .default(['done', 'blocked', 'question', 'limit', 'landing'])
  .describe('When to notify.');

const notification = z.union(
  [
    z.strictObject({ command: z.string().min(1).describe('Runs with bash, with the event as JSON on stdin.'), on }),
    z.strictObject({
      webhook: z
        .string()
        .regex(/^(https?:\/\/\S+|\$\w+)$/)
        .describe('A URL to post to, or $VARIABLE for one that is secret.'),
      on,
    }),
  ],
  'expected {"command": "…"} or {"webhook": "https://…"}, with an optional "on": [done, blocked, question, limit, landing]',
);

export const settingsSchema = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(1).optional().describe('The format of this file.'),

  plan: projectPath.optional().describe('The feature list. The default is feature_list.json, then prd.json.'),
  checks: projectPath.prefault('checks').describe('The folder of checks.'),
  url: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe('Where the app listens, if it ignores PORT.'),
  protect: z.array(z.string().min(1)).default([]).describe('Globs of files that no session may change.'),
  allowCommit: z
    .array(z.string().min(1))
    .default([])
    .describe('Globs of files that may land although they look like secrets or build output, or are huge.'),

  signOff: z.boolean().default(false).describe('Add a Signed-off-by line to each commit.'),
  commitSubject: z
    .string()
    .regex(/^\P{Cc}*$/u, 'expected one line of text')
    .includes('{title}', 'expected a text with {title}, such as "{type}({id}): {title}"')
    .optional()
    .describe("A landing's subject, from {type}, {id} and {title}. The default follows the repository's history."),

  ...agentChoice.shape,
  roles: z
    .partialRecord(z.enum([...ROLES, 'lastAttempt']), agentChoice)
    .default({})
    .describe("Another agent or model for one role, or for a coder's last attempt."),

  fallback: agentChoice.optional().describe('The agent or model that goes on while a usage limit lasts.'),
  handOverAt: z
    .int()
    .min(20_000)
    .default(200_000)
    .describe('Tokens of context at which a session is told to hand over.'),

  mcpServers: mcpServers
    .default({})
    .describe('Further tools for every agent: MCP servers on stdio, run in the sandbox.'),

  jobs: z.int().min(1).max(256).default(1).describe('Sessions at once.'),
  attempts: z.int().min(1).default(3).describe('Attempts before a feature is blocked.'),
  budget: z.number().min(0).optional().describe('US dollars per run. The default is 100, if any agent has a provider.'),
  maxIterations: z.int().min(0).optional().describe('Coder sessions per run.'),
  reviews: z.int().min(0).max(2).default(2).describe('Rounds of review when everything passes.'),
  tidyEvery: z.int().min(1).optional().describe('Run the tidier after this many landings.'),
  trustClaims: z.boolean().default(false).describe('Leave features that are marked done, with no check, unproven.'),

  sessionTimeout: duration.prefault('60m').describe('The longest that a session may take.'),
  idleTimeout: duration.prefault('10m').describe('The longest that a session may do nothing.'),
  checkTimeout: duration
    .prefault('2m')
    .describe('The longest that a check may take. _project.sh gets five times this.'),
  startTimeout: duration.optional().describe('The longest that init.sh may take. The default is 10m, or 30s idle.'),

  env: z
    .array(z.string().regex(/^[A-Za-z_]\w*$/, 'expected the name of a variable, without its value'))
    .default([])
    .describe('Names of your environment variables to hand to every job.'),
  copy: z
    .array(repositoryPath)
    .default([])
    .describe('Ignored files and folders, such as .env, to copy into every workspace.'),
  services: z
    .array(z.int().min(1).max(65_535))
    .default([])
    .describe("Ports on this machine's loopback that jobs may use."),
  allowHosts: z
    .array(z.string().regex(/^(\*\.)?[\w.-]+(:\d+)?$/, 'expected a host, such as example.com or *.example.com'))
    .default([])
    .describe('Hosts that jobs may reach, besides package registries.'),
  allowRead: z.array(z.string().min(1)).default([]).describe('Hidden paths, such as ~/sdk, that jobs may read.'),

  notify: z
    .union(
      [notification.transform((one) => [one]), z.array(notification)],
      'expected {"command": "…"} or {"webhook": "https://…"}, or a list of those',
    )
    .default([])
    .describe('Whom to tell when the run ends, lands a feature, waits or needs you.'),
});

/** What `pawl.json` may hold. */
export type SettingsFile = z.input<typeof settingsSchema>;
export type Settings = z.output<typeof settingsSchema>;
