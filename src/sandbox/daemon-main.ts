/**
 * The daemon process. It holds the sandbox runtime, which is a process-wide singleton with its own signal handlers and
 * helpers, apart from the program that called Pawl. When that program ends, in any way, it cleans up after it.
 */
import { messageOf } from '../system/errors.ts';
import { remove } from '../system/files.ts';
import { onLines, sendLine } from '../system/json-lines.ts';
import { endProcesses } from '../system/processes.ts';
import type { FromDaemon, DaemonSetup, ToDaemon } from './daemon.ts';

process.title = 'pawl-daemon';
process.stdout.on('error', () => {});

const setup = JSON.parse(process.env.PAWL_DAEMON!) as DaemonSetup;
const send = (message: FromDaemon): void => sendLine(process.stdout, message);
const runtime = setup.sandbox ? startRuntime() : undefined;
runtime?.catch(() => {});

onLines<ToDaemon>(process.stdin, ({ id, command, filesystem }) => {
  runtime!
    .then(async (manager) => {
      const allowRead = [...filesystem.allowRead, ...[manager.getLinuxHttpSocketPath() ?? []].flat()];
      const wrapped = await manager.wrapWithSandbox(command, 'bash', { filesystem: { ...filesystem, allowRead } });
      // The runtime's SOCKS proxy would take 1080, on which apps expect MailCatcher and its kin.
      send({ id, command: wrapped.replace(/(?<=(LISTEN|localhost)\\?:)1080\b/g, '3129') });
    })
    .catch((error: unknown) => send({ id, error: messageOf(error) }));
});

process.stdin.on('end', () => {
  void endProcesses(setup.mark).then(() => {
    process.chdir('/');
    remove(setup.folder);
    process.exit();
  });
});

async function startRuntime(): Promise<typeof import('@anthropic-ai/sandbox-runtime').SandboxManager> {
  const { SandboxManager } = await import('@anthropic-ai/sandbox-runtime');
  await SandboxManager.initialize(
    {
      // Chromium needs sockets of its own. The host's are hidden with the folders that hold them.
      network: {
        allowedDomains: [],
        deniedDomains: [],
        allowAllUnixSockets: true,
        allowLocalBinding: true,
        // On macOS, `pgrep` asks this service.
        allowMachLookup: ['com.apple.sysmond'],
      },
      filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
      // For each sandbox, the runtime searches its working folder for files to protect. This one has none.
      ripgrep: { command: 'true' },
    },
    // Deciding here, not through the runtime's own list, shows which hosts were used as well as which were denied.
    async ({ host, port }) => {
      const allowed = setup.hosts.some((pattern) => matches(pattern.toLowerCase(), host.toLowerCase(), port));
      send({ host, port, allowed });
      return allowed;
    },
  );
  return SandboxManager;
}

function matches(pattern: string, host: string, port?: number): boolean {
  return [host, `${host}:${port}`].some((name) =>
    pattern.startsWith('*.') ? name.endsWith(pattern.slice(1)) : name === pattern,
  );
}
