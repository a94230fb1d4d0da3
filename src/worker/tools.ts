import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { McpServer, type CallToolResult, type RegisteredTool } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import { version } from '../package.ts';
import { appendFeatures, newPlan } from '../plan/edit.ts';
import { parsePlan } from '../plan/parse.ts';
import type { SessionJob } from '../protocol/job.ts';
import type { Assignment } from '../protocol/messages.ts';
import { TOOLS, type Tool } from '../protocol/tools.ts';
import { count, excerpt } from '../system/text.ts';
import { REPORT_KINDS } from './report.ts';
import type { Workbench } from './workbench.ts';

const feature = z.object({
  id: z.string().min(1).describe('Short, in kebab-case. It names the check and the commit.'),
  title: z.string().min(1),
  description: z.string().default(''),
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
      await bench.restartApp({ keepData: keep_data });
      return say(bench.describeApp());
    },
  );

  tools.run_checks = server.registerTool(
    'run_checks',
    {
      description: 'Restarts the app with empty data and runs checks as the gate will. Shows failures and screenshots.',
      inputSchema: z.object({
        ids: z.array(z.string()).default([]).describe('Feature ids, or _project. None means all.'),
      }),
    },
    async ({ ids }) => {
      const { results, screenshots } = await bench.runChecks(ids);
      const failures = results.filter((result) => result.status !== 'passed');
      const lines = failures.map(
        ({ file, status, output }, index) => `${file} ${status}${index < 3 ? `:\n${excerpt(output, 3000)}` : ''}`,
      );
      const { content } = say(
        [`${results.length - failures.length} of ${count(results.length, 'check')} passed.`, ...lines].join('\n\n'),
      );
      return {
        content: [
          ...content,
          ...screenshots.slice(0, 3).map((data) => ({ type: 'image' as const, mimeType: 'image/png', data })),
        ],
      };
    },
  );

  tools.report = server.registerTool(
    'report',
    {
      description: 'Tells Pawl that this session ends in something other than finished work. End your turn afterwards.',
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
  for (const name of TOOLS) if (!assignment.job.tools.includes(name)) tools[name].remove();
  return server;
}

function addFeatures(
  { job, provisions, emit }: Assignment<SessionJob>,
  chunk: z.infer<typeof feature>[],
  project = 'Project',
): string {
  const file = join(provisions.workspace, job.planFile);
  const features = chunk.map(({ depends_on, ...rest }) => ({ ...rest, dependsOn: depends_on }));
  const text = existsSync(file)
    ? appendFeatures(parsePlan(readFileSync(file, 'utf8'), job.planFile), features)
    : newPlan(project, new Date().toISOString(), features);
  const plan = parsePlan(text, job.planFile);
  writeFileSync(file, text);
  emit({ type: 'features', features: features.map(({ id, title }) => ({ id, title })) });
  return `Added ${count(features.length, 'feature')}. The plan now has ${plan.features.length}.`;
}

function say(text: string): CallToolResult {
  return { content: [{ type: 'text', text }] };
}
