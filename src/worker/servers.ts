import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import type { Session } from '../agents/agent.ts';
import type { SessionJob } from '../jobs/job.ts';
import { listen } from '../system/sockets.ts';
import { browserArguments, PLAYWRIGHT_CLI } from './browser.ts';
import type { Assignment } from './protocol.ts';
import type { Workbench } from './workbench.ts';

/** Every agent can start an MCP server on stdio. Pawl's tools live in the worker, so theirs is only a pipe to it. */
const PIPE = `process.title = 'pawl-tools';
const worker = require('node:net').connect(process.argv[1]);
process.stdin.pipe(worker).pipe(process.stdout);`;

/** A session's MCP servers. Neither costs anything until an agent starts it. */
export async function startServers(
  assignment: Assignment<SessionJob>,
  bench: Workbench,
): Promise<{ servers: Session['servers']; configFile: string }> {
  const { provisions, env } = assignment;
  const socket = join(provisions.temporary, 'tools');
  const tools = createServer((connection) => {
    connection.on('error', () => {});
    void import('./tools.ts').then(({ serveTools }) => serveTools(connection, assignment, bench));
  });
  await listen(tools, { path: socket });
  const servers: Session['servers'] = { pawl: { command: process.execPath, args: ['--eval', PIPE, socket] } };

  if (provisions.browser) {
    const config = join(provisions.scratch, 'browser.json');
    const launchOptions = {
      executablePath: provisions.browser,
      headless: true,
      chromiumSandbox: false,
      args: await browserArguments(env),
    };
    const browser = { browserName: 'chromium', isolated: true, launchOptions };
    writeFileSync(config, JSON.stringify({ browser, outputDir: join(provisions.scratch, 'browser') }));
    servers.browser = { command: process.execPath, args: [PLAYWRIGHT_CLI, 'mcp', '--config', config] };
  }

  const configFile = join(provisions.scratch, 'mcp.json');
  writeFileSync(configFile, JSON.stringify({ mcpServers: servers }));
  return { servers, configFile };
}
