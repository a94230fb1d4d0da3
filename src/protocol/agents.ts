export const AGENT_NAMES = ['claude', 'codex', 'gemini', 'opencode', 'attached'] as const;
export const PROVIDER_NAMES = ['anthropic', 'openai', 'google'] as const;

export type ProviderName = (typeof PROVIDER_NAMES)[number];
export type AgentName = (typeof AGENT_NAMES)[number] | 'command' | 'acp';

export interface AgentChoice {
  name: AgentName;
  /** What to run with `bash -c`. Claude needs none, since it comes with Pawl. */
  command?: string;
  /** Whose model API it calls. Without one, it gets no key and no route to a model. */
  provider?: ProviderName;
  model?: string;
}

interface Traits extends Pick<AgentChoice, 'command' | 'provider'> {
  /** The npm package that the person installs to get `command`. */
  package?: string;
  /** What it obeys in a project, over Pawl's own settings for it. */
  obeys?: string;
}

export const AGENTS: Record<AgentName, Traits> = {
  claude: { provider: 'anthropic' },
  codex: { provider: 'openai', command: 'codex-acp', package: '@agentclientprotocol/codex-acp' },
  gemini: { provider: 'google', command: 'gemini --acp', package: '@google/gemini-cli', obeys: '.gemini' },
  opencode: { provider: 'anthropic', command: 'opencode acp', package: 'opencode-ai' },
  attached: {},
  command: {},
  acp: {},
};

/** Anthropic's terms let no other product pass on a subscription's token. */
export const SUBSCRIPTION = { variable: 'CLAUDE_CODE_OAUTH_TOKEN', prefix: 'sk-ant-oat' };

interface Provider {
  /** The variables that may hold its credential, in order of preference. */
  keys: [string, ...string[]];
  urlVariable: string;
  url: string;
  /** A variable that holds further headers for each request, as `Name: value` lines. */
  headersVariable: string;
}

export const PROVIDERS: Record<ProviderName, Provider> = {
  anthropic: {
    keys: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
    urlVariable: 'ANTHROPIC_BASE_URL',
    url: 'https://api.anthropic.com',
    headersVariable: 'ANTHROPIC_CUSTOM_HEADERS',
  },
  openai: {
    keys: ['OPENAI_API_KEY', 'CODEX_API_KEY'],
    urlVariable: 'OPENAI_BASE_URL',
    url: 'https://api.openai.com/v1',
    headersVariable: 'OPENAI_CUSTOM_HEADERS',
  },
  google: {
    keys: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
    url: 'https://generativelanguage.googleapis.com',
    headersVariable: 'GEMINI_CLI_CUSTOM_HEADERS',
  },
};

export function labelOf({ name, model }: AgentChoice): string {
  return model ? `${name} (${model})` : name;
}

/** Whether Pawl can speak to the agent with this label between its tool calls. */
export function hearsNotes(label: string): boolean {
  return /^(claude|attached)\b/.test(label);
}
