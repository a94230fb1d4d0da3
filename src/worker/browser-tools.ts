/** Playwright's MCP server, with three changes: it has fewer tools, it writes nothing into the workspace, and an action shows the page. */
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { basename, join } from 'node:path';
import type { Assignment } from '../protocol/messages.ts';
import { readIfThere } from '../system/files.ts';
import { onLines, sendLine } from '../system/json-lines.ts';
import { head } from '../system/text.ts';
import { browserArguments, PLAYWRIGHT_CLI } from './browser.ts';

/** Every turn pays for each tool's description. `browser_run_code_unsafe` does what is left out here. */
const OFFERED =
  /^browser_(navigate|snapshot|click|type|press_key|select_option|handle_dialog|file_upload|take_screenshot|resize|evaluate|run_code\w*)$/;
/** `element` only serves to ask a person for leave. Given a `filename`, a tool saves its result where the model does not see it. */
const DROPPED_INPUTS = ['element', 'filename'];
const LONGEST_OUTLINE = 6000;
const OUTLINE_LINK = /^- \[Snapshot\]\((.+\.yml)\)$/m;
/** The line that an action ran shows a tester the locator. A whole script is the agent's own, and is not read twice. */
const ECHO = /^### Ran Playwright code\n```js\n(?:(?!```)[^]){400,}```\n/m;
const MOST_ERRORS = 5;
const CONSOLE_LINK = /^- New console entries: (.+\.log)#L(\d+).*$/m;

interface Message {
  params?: { arguments?: { filename?: string } };
  result?: {
    tools?: { name: string; inputSchema: { $schema?: string; properties?: Record<string, unknown> } }[];
    content?: { text?: string }[];
  };
}

export function browserFolder({ provisions }: Assignment): string {
  return join(provisions.scratch, 'browser');
}

export async function serveBrowser(agent: Socket, assignment: Assignment): Promise<void> {
  const { provisions, env } = assignment;
  const [config, outputDir] = [join(provisions.scratch, 'browser.json'), browserFolder(assignment)];
  const args = await browserArguments(env);
  const launchOptions = { executablePath: provisions.browser, headless: true, chromiumSandbox: false, args };
  writeFileSync(
    config,
    JSON.stringify({ browser: { browserName: 'chromium', isolated: true, launchOptions }, outputDir }),
  );
  const server = spawn(process.execPath, ['--title=pawl-browser', PLAYWRIGHT_CLI, 'mcp', '--config', config], {
    cwd: provisions.workspace,
    env,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  server.on('error', () => {}).on('close', () => agent.destroy());
  agent.on('close', () => server.stdin.end());
  server.stdin.on('error', () => {});

  onLines<Message>(agent, (message) => {
    delete message.params?.arguments?.filename;
    sendLine(server.stdin, message);
  });
  onLines<Message>(server.stdout, (message) => {
    const { tools, content = [] } = message.result ?? {};
    if (tools) message.result!.tools = tools.filter(({ name }) => OFFERED.test(name));
    for (const { inputSchema } of tools ?? []) {
      delete inputSchema.$schema;
      for (const name of DROPPED_INPUTS) delete inputSchema.properties?.[name];
    }
    for (const part of content)
      part.text &&= withErrors(withOutline(part.text.replace(ECHO, ''), outputDir), outputDir);
    sendLine(agent, message);
  });
}

/** Playwright only links to the page's outline, which would cost a turn to read. */
function withOutline(text: string, folder: string): string {
  return text.replace(OUTLINE_LINK, (link, path: string) => {
    const outline = readIfThere(join(folder, basename(path)));
    const rest = outline.length > LONGEST_OUTLINE ? '\nbrowser_snapshot shows the rest.' : '';
    return `${link}\n\`\`\`yaml\n${head(outline, LONGEST_OUTLINE)}\n\`\`\`${rest}`;
  });
}

/** The same for what is new in the page's console, but for chatter. */
function withErrors(text: string, folder: string): string {
  return text.replace(CONSOLE_LINK, (link, path: string, first: string) => {
    const lines = readIfThere(join(folder, basename(path)))
      .split('\n')
      .slice(Number(first) - 1);
    const errors = lines.filter((line) => /^\[ *\d+ms\] (?!\[(INFO|LOG|DEBUG|VERBOSE|WARNING)\])/.test(line));
    return [link, ...errors.slice(0, MOST_ERRORS).map((line) => `  ${head(line, 300)}`)].join('\n');
  });
}
