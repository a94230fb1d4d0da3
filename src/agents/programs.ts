/** How each ACP program is pointed at its model, and told to ask nobody, report to nobody and compact nothing. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { UsageUpdate } from '@agentclientprotocol/sdk';
import { PROVIDERS, type AgentName, type ProviderName } from '../protocol/agents.ts';
import { freePort } from '../system/sockets.ts';
import { COMMAND_MS, LONGEST_TOOL_MS, type Session } from './agent.ts';
import { watchUsage } from './opencode-usage.ts';

export interface Launch {
  env: Record<string, string>;
  /** Its settings name the MCP servers already. */
  hasServers?: boolean;
  /** For a program that tells more of its usage elsewhere than over the protocol. */
  watchUsage?: (report: (usage: UsageUpdate) => void) => Promise<void>;
}

interface Setup extends Pick<Session, 'servers' | 'workspace' | 'browserFolder'> {
  provider: ProviderName;
  model?: string;
  url: string;
  key: string;
  /** Puts a file in the session's home folder. */
  save: (name: string, contents: string) => void;
}

function codex({ model, url, key, servers, workspace, save }: Setup): Launch {
  // The protocol has no way to give a server's tools more time.
  const patientServers = Object.entries(servers).map(
    ([name, { command, args }]) => `
    [mcp_servers.${name}]
    command = ${JSON.stringify(command)}
    args = ${JSON.stringify(args)}
    required = true
    startup_timeout_sec = 60
    tool_timeout_sec = ${LONGEST_TOOL_MS / 1000}`,
  );
  const config = `
    ${model ? `model = ${JSON.stringify(model)}` : ''}
    model_provider = "pawl"
    check_for_update_on_startup = false
    allow_login_shell = false
    web_search = "disabled"
    projects.${JSON.stringify(workspace)}.trust_level = "untrusted"
    analytics.enabled = false
    feedback.enabled = false
    agents.enabled = false
    features = { apps = false, plugins = false, hooks = false, multi_agent = false, goals = false }

    [model_providers.pawl]
    name = "Pawl"
    base_url = "${url}"
    experimental_bearer_token = "${key}"
    wire_api = "responses"
    ${patientServers.join('\n')}
  `;
  save('.codex/config.toml', config);
  // Its own sandbox cannot start inside Pawl's.
  return { env: { INITIAL_AGENT_MODE: 'agent-full-access' }, hasServers: true };
}

function gemini({ model, url, key, servers, browserFolder, save }: Setup): Launch {
  const settings = {
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, plan: { enabled: false } },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    security: { auth: { selectedType: 'gemini-api-key' } },
    model: { compressionThreshold: 1 },
    mcp: { allowed: Object.keys(servers) },
    hooksConfig: { enabled: false },
    context: { includeDirectories: [browserFolder] },
    experimental: { enableAgents: false },
    tools: {
      exclude: ['google_web_search', 'web_fetch', 'invoke_agent'],
      shell: { inactivityTimeout: COMMAND_MS / 1000 },
    },
    advanced: { ignoreLocalEnv: true },
  };
  save('.gemini/settings.json', JSON.stringify(settings));
  const env = {
    ...(model && { GEMINI_MODEL: model }),
    // In a folder that it does not trust, it starts no MCP server.
    GEMINI_CLI_TRUST_WORKSPACE: 'true',
    GEMINI_CLI_NO_RELAUNCH: 'true',
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: key,
  };
  return { env };
}

async function opencode({ provider, model, url, key, save }: Setup): Promise<Launch> {
  const port = await freePort();
  const id = model?.replace(new RegExp(`^${provider}/`), '');
  const baseURL = url + { anthropic: '/v1', openai: '', google: '/v1beta' }[provider];
  const config = {
    model: id && `${provider}/${id}`,
    enabled_providers: [provider],
    provider: { [provider]: { options: { baseURL, apiKey: key }, models: id ? { [id]: {} } : {} } },
    agent: { title: { disable: true } },
    permission: { '*': 'allow', question: 'deny', task: 'deny', webfetch: 'deny', websearch: 'deny' },
    compaction: { auto: false, prune: false },
    share: 'disabled',
    snapshot: false,
    server: { hostname: '127.0.0.1', port },
    experimental: { mcp_timeout: LONGEST_TOOL_MS },
  };
  save('.config/opencode/opencode.json', JSON.stringify(config));
  // Unless it seems to be there, every session would download the package for writing plugins.
  const installed = { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } };
  save('.config/opencode/package-lock.json', JSON.stringify(installed));
  save('.config/opencode/node_modules/.keep', '');
  const off = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD', 'PROJECT_CONFIG'];
  const env = Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, '1']));
  return { env, watchUsage: (report) => watchUsage(`http://127.0.0.1:${port}`, report) };
}

const PROGRAMS: Partial<Record<AgentName, (setup: Setup) => Launch | Promise<Launch>>> = { codex, gemini, opencode };

/** Writes the settings of a session's program. One that Pawl does not know gets only the way to its model. */
export async function configure({ agent, env, modelEnv, servers, workspace, browserFolder }: Session): Promise<Launch> {
  const { name, provider, model } = agent;
  const program = PROGRAMS[name];
  if (!program || !provider) return { env: modelEnv };
  const { keys, urlVariable } = PROVIDERS[provider];
  const key = keys.map((variable) => modelEnv[variable]).find(Boolean)!;
  const save = (file: string, contents: string): void => {
    const path = join(env.HOME!, file);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents);
  };
  return program({ provider, model, url: modelEnv[urlVariable]!, key, servers, workspace, browserFolder, save });
}
