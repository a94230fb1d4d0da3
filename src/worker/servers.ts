import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import type { Session } from '../agents/agent.ts';
import type { SessionJob } from '../protocol/job.ts';
import type { Assignment } from '../protocol/messages.ts';
import { listen } from '../system/sockets.ts';
import { serveBrowser } from './browser-tools.ts';
import type { Workbench } from './workbench.ts';

/** Every agent can start an MCP server on stdio. These are served by the worker, so theirs is only a pipe to it. */
const PIPE = `process.title = 'pawl-tools';
const worker = require('node:net').connect(process.argv[1]);
process.stdin.pipe(worker).on('close', () => process.stdin.destroy()).pipe(process.stdout);`;

/** A session's MCP servers. None costs anything until an agent starts it. */
export async function startServers(
  assignment: Assignment<SessionJob>,
  bench: Workbench,
): Promise<{ servers: Session['servers']; configFile: string }> {
  const { job, provisions } = assignment;
  const servers: Session['servers'] = {};
  const offer = async (name: string, serve: (agent: Socket) => Promise<void>): Promise<void> => {
    const path = join(provisions.temporary, `mcp${Object.keys(servers).length}`);
    await listen(
      createServer((agent) => void serve(agent.on('error', () => {}))),
      { path },
    );
    servers[name] = { command: process.execPath, args: ['--eval', PIPE, path] };
  };
  await offer('pawl', async (agent) => (await import('./tools.ts')).serveTools(agent, assignment, bench));
  if (provisions.browser && (await bench.mayHavePage()))
    await offer('browser', (agent) => serveBrowser(agent, assignment));
  for (const [name, { command, args, env }] of Object.entries(job.servers)) {
    await offer(name, async (agent) => {
      const server = spawn(command, args, {
        cwd: provisions.workspace,
        env: { ...bench.app.env, ...env },
        stdio: ['pipe', 'pipe', 'ignore'],
      });
      server.on('error', (error) =>
        assignment.emit({
          type: 'transcript',
          entry: { kind: 'pawl', text: `The MCP server ${name} did not start: ${error.message}` },
        }),
      );
      server.on('close', () => agent.destroy());
      agent.pipe(server.stdin.on('error', () => {}));
      server.stdout.pipe(agent);
    });
  }

  const configFile = join(provisions.scratch, 'mcp.json');
  writeFileSync(configFile, JSON.stringify({ mcpServers: servers }));
  return { servers, configFile };
}
