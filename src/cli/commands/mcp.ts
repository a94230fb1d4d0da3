/** The commands of an attached agent, as the tools of an MCP server on stdio. */
import { McpServer, type CallToolResult } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import { next } from '../../api/attached/next.ts';
import { AttachedSession } from '../../api/attached/session.ts';
import { version } from '../../package.ts';
import type { Answer } from '../../protocol/attached.ts';
import { REPORT_KINDS } from '../../protocol/job.ts';
import type { Flags } from '../flags.ts';

const session = z.string();

export function mcpCommand({ json: _json, ...options }: Flags): void {
  serveStdio(() => {
    const server = new McpServer({ name: 'pawl', version: version() });
    server.registerTool(
      'next',
      {
        description: '`pawl next`: takes the next session of the run. Have a fresh agent read its prompt and do it.',
        inputSchema: z.object({ with_prompt: z.boolean().default(true).describe('False if a subagent will do it.') }),
      },
      async ({ with_prompt }, { mcpReq: { signal } }) => {
        const found = await next({ ...options, signal });
        return resultOf({ text: JSON.stringify({ ...found, ...(!with_prompt && { prompt: undefined }) }) });
      },
    );
    server.registerTool(
      'prompt',
      { description: "`pawl prompt`: a session's instructions.", inputSchema: z.object({ session }) },
      async (input) => resultOf({ text: await new AttachedSession(input.session).prompt() }),
    );
    server.registerTool(
      'exec',
      {
        description: "`pawl exec`: runs a line of bash in a session's sandbox.",
        inputSchema: z.object({ session, command: z.string() }),
      },
      async (input, { mcpReq: { signal } }) =>
        resultOf(await new AttachedSession(input.session).exec(['bash', '-c', input.command], { signal })),
    );
    server.registerTool(
      'tool',
      {
        description: "`pawl tool`: calls one of the tools that a session's prompt lists, the browser's included.",
        inputSchema: z.object({ session, name: z.string(), input: z.record(z.string(), z.unknown()).default({}) }),
      },
      async (call) => resultOf(await new AttachedSession(call.session).tool(call.name, call.input)),
    );
    server.registerTool(
      'done',
      {
        description: '`pawl done`: ends a session, with a report if there is one, or gives it back.',
        inputSchema: z.object({
          session,
          report: z.object({ kind: z.enum(REPORT_KINDS), text: z.string() }).optional(),
          give_back: z.boolean().optional(),
        }),
      },
      async ({ report, give_back, ...input }) => {
        const attached = new AttachedSession(input.session);
        await (give_back ? attached.giveBack() : attached.done(report));
        return resultOf({ text: 'It has ended. Change nothing more in its workspace.' });
      },
    );
    return server;
  });
}

function resultOf({ text, status, notes, images = [] }: Omit<Answer, 'type'>): CallToolResult {
  const pictures = images.map((image) => ({ type: 'image' as const, ...image }));
  return {
    content: [{ type: 'text', text: notes ? `${text}\n\n${notes}` : text }, ...pictures],
    isError: Boolean(status),
  };
}
