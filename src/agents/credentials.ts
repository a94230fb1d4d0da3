import { AGENTS, PROVIDERS, SUBSCRIPTION, type AgentChoice } from '../protocol/agents.ts';
import { UserError } from '../system/errors.ts';
import { which } from '../system/files.ts';

export interface Credential {
  variable: string;
  secret: string;
  urlVariable: string;
  url: URL;
  /** For each request: the key as its provider wants it, and whatever the person's gateway needs. */
  headers: Record<string, string>;
}

/** The keys that do not travel as a bearer token. */
const KEY_HEADERS: Record<string, string> = {
  ANTHROPIC_API_KEY: 'x-api-key',
  GEMINI_API_KEY: 'x-goog-api-key',
  GOOGLE_API_KEY: 'x-goog-api-key',
};

export function credentialFor(agent: AgentChoice, env: NodeJS.ProcessEnv): Credential | undefined {
  if (!agent.provider) return undefined;
  const { keys, urlVariable, url: defaultUrl, headersVariable } = PROVIDERS[agent.provider];
  const variable = keys.find((name) => env[name]?.trim());
  const secret = variable ? env[variable]!.trim() : '';
  if (!variable || secret.startsWith(SUBSCRIPTION.prefix)) {
    const subscribes = variable ?? (agent.provider === 'anthropic' && env[SUBSCRIPTION.variable]);
    throw new UserError(
      `The ${agent.name} agent needs an API key, and ${variable ? `${variable} holds none` : `${keys[0]} is not set`}.` +
        (subscribes ? " Anthropic's terms do not let Pawl use a subscription's token." : ''),
      [
        `Type: export ${keys[0]}=…`,
        'Or let your own agent do the sessions (--agent attached), as with a subscription to Claude Code or Codex. Type: pawl skill',
        'To see Pawl work without either, type: pawl demo',
      ].join('\n'),
    );
  }
  if (!/^[!-~]+$/.test(secret))
    throw new UserError(`${variable} holds a space or a character that no key has.`, 'Copy the key again.');
  const url = env[urlVariable] || defaultUrl;
  if (!/^https?:/.test(url) || !URL.canParse(url)) {
    throw new UserError(`${urlVariable} is not an http or https URL.`, `Correct it, or type: unset ${urlVariable}`);
  }
  const key = variable in KEY_HEADERS ? { [KEY_HEADERS[variable]!]: secret } : { authorization: `Bearer ${secret}` };
  return { variable, secret, urlVariable, url: new URL(url), headers: { ...key, ...headersIn(headersVariable, env) } };
}

/** A gateway's headers often hold a secret, so no message quotes one. */
function headersIn(variable: string, env: NodeJS.ProcessEnv): Record<string, string> {
  // Gemini CLI has commas between its headers.
  const lines = (env[variable] ?? '').split(variable.startsWith('GEMINI') ? /\n|,(?=\s*[\w-]+:)/ : '\n');
  const headers = lines.flatMap((line) => {
    const [, name, value] = /^([\w.-]+)\s*:\s*([ -~]*)$/.exec(line.trim()) ?? [];
    if (name || !line.trim()) return name ? [[name.toLowerCase(), value!] as const] : [];
    throw new UserError(`${variable} has a line that is not "Name: value".`, `Correct it, or type: unset ${variable}`);
  });
  return Object.fromEntries(headers);
}

/** Who pays for this agent, in words that are safe to print and to store. Throws if the agent could not start. */
export function payerOf(agent: AgentChoice, env: NodeJS.ProcessEnv): string {
  if (agent.name === 'attached') return 'your own agent, whose cost Pawl neither sees nor caps';
  requireProgram(agent, env);
  const credential = credentialFor(agent, env);
  return credential ? `billed to ${credential.variable} at ${credential.url.host}` : 'with no model key';
}

function requireProgram({ name }: AgentChoice, env: NodeJS.ProcessEnv): void {
  const program = AGENTS[name].command?.split(' ')[0];
  if (!program || which(program, env)) return;
  throw new UserError(
    `The ${name} agent is not installed: there is no ${program} on PATH.`,
    `Type: npm install --global ${AGENTS[name].package}`,
  );
}
