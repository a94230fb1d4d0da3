import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { McpServer, type CallToolResult, type RegisteredTool } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import { version } from '../package.ts';
import { appendFeatures, newPlan, setPasses } from '../plan/edit.ts';
import { parsePlan } from '../plan/parse.ts';
import { REPORT_KINDS, type SessionJob } from '../protocol/job.ts';
import { NOTES_FILE } from '../protocol/layout.ts';
import type { Assignment } from '../protocol/messages.ts';
import { TOOLS, type Tool } from '../protocol/tools.ts';
import { count, oneLine } from '../system/text.ts';
import { describeTried } from './check-report.ts';
import type { Workbench } from './workbench.ts';

const feature = z.object({
  id: z.string().min(1).describe('Short, in kebab-case. It names the check and the commit.'),
  title: z.string().min(1),
  description: z.string().default(''),
  kind: z
    .enum(['feature', 'fix', 'chore'])
    .optional()
    .describe('A fix mends a bug. A chore changes nothing that a user sees.'),
  priority: z.number().optional().describe('Lower goes first.'),
  depends_on: z.array(z.string()).default([]).describe('Ids from this chunk or an earlier one.'),
  acceptance: z.array(z.string().min(1)).min(1).describe('Each of the form: a user does X and sees Y.'),
});

/** Pawl's tools, served to one agent. An exception reaches the model as the tool's error. */
export function serveTools(connection: Socket, assignment: Assignment<SessionJob>, bench: Workbench): void {
  serveStdio(() => toolsFor(assignment, bench), { transport: new StdioServerTransport(connection, connection) });
}

function toolsFor(assignment: Assignment<SessionJob>, bench: Workbench): McpServer {
  const server = new McpServer({ name: 'pawl', version: version() });
  const tools = {} as Record<Tool, RegisteredTool>;

  tools.restart_app = server.registerTool(
    'restart_app',
    {
      description: 'Stops the app, runs init.sh again and waits until it is ready. Use this, not your own server.',
      inputSchema: z.object({ keep_data: z.boolean().optional().describe('Do not empty DATA_DIR first.') }),
    },
    async ({ keep_data }) => {
      await bench.oneAtATime(() => bench.restartApp({ keepData: keep_data }));
      return say(bench.describeApp());
    },
  );

  tools.run_checks = server.registerTool(
    'run_checks',
    {
      description:
        'Restarts the app with empty data and runs checks as the gate will. Shows failures and screenshots. A tester also sees which criteria its check covers, and how each case fares without the work.',
      inputSchema: z.object({
        ids: z.array(z.string()).default([]).describe('Feature ids, or _project. None means all.'),
      }),
    },
    async ({ ids }) => {
      const tried = await bench.oneAtATime(() => bench.runChecks(ids));
      const captions = tried.screenshots.map(({ shows }, at) => `Screenshot ${at + 1}: ${shows}`);
      const images = tried.screenshots.map(({ mimeType, data }) => ({ type: 'image' as const, mimeType, data }));
      return { content: [...say([describeTried(tried), ...captions].join('\n')).content, ...images] };
    },
  );

  tools.report = server.registerTool(
    'report',
    {
      description:
        'Tells Pawl what it cannot see in the files, as your instructions describe. A later report replaces this one.',
      inputSchema: z.object({ kind: z.enum(REPORT_KINDS), text: z.string().min(1) }),
    },
    (report) => {
      writeFileSync(bench.reportFile, JSON.stringify(report));
      return say('Recorded. Pawl reads it when your turn ends.');
    },
  );

  tools.add_features = server.registerTool(
    'add_features',
    {
      description: 'Validates a chunk of features and appends it to the plan. What was added survives an interruption.',
      inputSchema: z.object({
        project: z.string().optional().describe("The project's name, with the first chunk."),
        features: z.array(feature).min(1).max(50),
      }),
    },
    (chunk) => say(addFeatures(assignment, chunk.features, chunk.project)),
  );

  tools.reopen_feature = server.registerTool(
    'reopen_feature',
    {
      description: 'Sends a passing feature back to a coder, and its check to a tester.',
      inputSchema: z.object({ id: z.string(), why: z.string().min(1).describe('What you did, saw and expected.') }),
    },
    ({ id, why }) => say(reopenFeature(assignment, id, why)),
  );
  for (const name of TOOLS) if (!assignment.job.tools.includes(name)) tools[name].remove();
  return server;
}

function addFeatures(
  { job, provisions, emit }: Assignment<SessionJob>,
  chunk: z.infer<typeof feature>[],
  project = 'Project',
): string {
  const file = join(provisions.workspace, job.planFile);
  const features = chunk.map(({ depends_on, kind, ...rest }) => ({
    ...rest,
    dependsOn: depends_on,
    kind: kind === 'feature' ? undefined : kind,
  }));
  const text = existsSync(file)
    ? appendFeatures(parsePlan(readFileSync(file, 'utf8'), job.planFile), features)
    : newPlan(project, new Date().toISOString(), features);
  const plan = parsePlan(text, job.planFile);
  writeFileSync(file, text);
  emit({ type: 'features', features: features.map(({ id, title }) => ({ id, title })) });
  return `Added ${count(features.length, 'feature')}. The plan now has ${plan.features.length}.`;
}

function reopenFeature({ job, provisions }: Assignment<SessionJob>, id: string, why: string): string {
  const file = join(provisions.workspace, job.planFile);
  const plan = parsePlan(readFileSync(file, 'utf8'), job.planFile);
  if (!plan.byId.get(id)?.passes) throw new Error(`${id} is not the id of a passing feature.`);
  writeFileSync(file, setPasses(plan, new Map([[id, false]])));
  appendFileSync(join(provisions.workspace, NOTES_FILE), `\n${id}: ${oneLine(why, 2000)}\n`);
  return `${id} will be reopened when your turn ends.`;
}

function say(text: string): CallToolResult {
  return { content: [{ type: 'text', text }] };
}
