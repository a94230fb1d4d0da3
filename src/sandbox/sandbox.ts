import { existsSync, mkdtempSync, readFileSync, realpathSync } from 'node:fs';
import type { Server } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Dispatcher } from 'undici';
import { PROVIDERS, type ProviderName } from '../agents/catalogue.ts';
import { agentsInUse } from '../settings/agents.ts';
import type { Settings } from '../settings/schema.ts';
import { forward, isLoopback } from '../system/sockets.ts';
import type { Setting } from '../worker/protocol.ts';
import { findChromium } from './chromium.ts';
import { furnishHome, pick } from './job-home.ts';
import { Keeper, PROXY_VARIABLES, type Contact } from './keeper.ts';
import { PUBLIC_REGISTRIES, registryConfig, type RegistryConfig } from './registries.ts';
import { visibility, visibleSockets, type Visibility } from './visibility.ts';

export interface SandboxOptions {
  /** False for `--no-sandbox`: jobs still get a clean environment, and their processes still end with them. */
  enabled: boolean;
  settings: Settings;
  env: NodeJS.ProcessEnv;
  /** The person's folder, which `copy` reads from. */
  project: string;
  /** The project's .npmrc, if no session wrote it. */
  npmrc?: string;
  /** Whose keys no job may get. The default is the providers of the agents in `settings`. */
  providers?: readonly ProviderName[];
  private: string[];
  readable: string[];
}

/** A job's own folders. */
export interface Grounds {
  writable: string[];
  readOnly: string[];
}

const LOOPBACK = 'localhost,127.0.0.1,::1';

/** What jobs on this machine may read, reach and know. One serves a whole run. */
export class Sandbox {
  /** For sockets, whose paths must be short. It is removed when the run ends. */
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'pawl-')));
  /** Without a network namespace, apps of different jobs compete for ports. */
  readonly sharesLoopback: boolean;
  onDenied?: (host: string) => void;

  readonly #options: SandboxOptions;
  readonly #home: string;
  readonly #registries: RegistryConfig;
  readonly #keeper: Keeper;
  readonly #servers: Server[] = [];
  readonly #commands = new Map<string, Promise<string>>();
  /** When each registry was last used, by origin. */
  readonly #used = new Map<string, number>();
  #routes: Setting['routes'] = [];
  #visibility!: Visibility;
  #browser?: string;
  #dispatcher?: Promise<Dispatcher>;

  private constructor(options: SandboxOptions) {
    const { enabled, env, settings } = options;
    this.#options = options;
    this.#home = env.HOME ?? homedir();
    this.#registries = registryConfig(this.#home, env, options.npmrc);
    this.sharesLoopback = !enabled || process.platform !== 'linux';
    const configured = this.#registries.urls.filter((url) => !isLoopback(url.hostname)).map((url) => url.host);
    const hosts = [...PUBLIC_REGISTRIES, ...configured, ...settings.allowHosts];
    this.#keeper = new Keeper(
      { sandbox: enabled, hosts, folder: this.folder, mark: `PAWL_RUN=${this.folder}` },
      env,
      (contact) => this.#contacted(contact),
    );
  }

  static async open(options: SandboxOptions): Promise<Sandbox> {
    const sandbox = new Sandbox(options);
    await sandbox.#prepare().catch(async (error: unknown) => {
      await sandbox.close();
      throw error;
    });
    return sandbox;
  }

  async #prepare(): Promise<void> {
    const { settings, env, readable } = this.#options;
    const local = this.sharesLoopback ? [] : this.#registries.urls.filter((url) => isLoopback(url.hostname));
    const ports = new Set([...(this.sharesLoopback ? [] : settings.services), ...local.map(portOfUrl)]);
    this.#routes = [...ports].map((port) => ({ port, socket: join(this.folder, `port-${port}`) }));
    for (const { port, socket } of this.#routes) {
      const registry = local.find((url) => portOfUrl(url) === port);
      const onUse = registry && (() => void this.#used.set(registry.origin, Date.now()));
      this.#servers.push(await forward({ path: socket }, { host: 'localhost', port }, onUse));
    }
    this.#browser = await findChromium(env);
    this.#visibility = visibility({
      home: this.#home,
      env,
      private: [...this.#options.private, this.folder],
      readable: [
        ...readable,
        ...settings.allowRead,
        ...this.#routes.map(({ socket }) => socket),
        ...(this.#browser ? [dirname(this.#browser)] : []),
      ],
      commands: agentsInUse(settings).flatMap(({ command }) => command ?? []),
    });
  }

  /** The shell command that runs `command` with access to these folders. */
  confine(command: string, { writable, readOnly }: Grounds): Promise<string> {
    if (!this.#options.enabled) return Promise.resolve(command);
    if (!this.#keeper.alive) return Promise.reject(new Error('Its keeper process was killed.'));
    const { hidden, shown } = this.#visibility;
    const filesystem = {
      // The runtime shares /tmp/claude between all of its sandboxes unless it is covered.
      denyRead: [
        ...hidden,
        ...visibleSockets(this.#visibility).filter((path) => !path.startsWith(this.folder)),
        ...['/tmp/claude'].filter(existsSync),
      ],
      allowRead: [...shown, ...writable, ...readOnly],
      allowWrite: writable,
      denyWrite: readOnly,
    };
    const key = JSON.stringify([command, filesystem]);
    if (!this.#commands.has(key)) this.#commands.set(key, this.#keeper.wrap(command, filesystem));
    return this.#commands.get(key)!;
  }

  /** What a job is handed. This fills its empty `home`. */
  provide(home: string, cache: string): Pick<Setting, 'env' | 'files' | 'routes' | 'browser'> {
    const { enabled, settings, env, project } = this.#options;
    const providers = this.#options.providers ?? agentsInUse(settings).flatMap(({ provider }) => provider ?? []);
    const modelKeys = providers.flatMap((provider) => PROVIDERS[provider].keys);
    const secrets = modelKeys.flatMap((name) => env[name]?.trim() || []);
    const withoutKeys = (text: string): string => secrets.reduce((rest, secret) => rest.replaceAll(secret, ''), text);
    const handed = Object.entries(pick(env, settings.env)).filter(([, value]) => !secrets.includes(value.trim()));
    const copied = settings.copy.map((path) => {
      const contents = withoutKeys(readFileSync(join(project, path), 'latin1'));
      return [path, Buffer.from(contents, 'latin1').toString('base64')];
    });
    return {
      env: {
        ...furnishHome(home, cache, { home: this.#home, env, registries: this.#registries }),
        // The runtime leaves private networks out of its proxy, and a company's registry is often on one.
        ...(enabled ? { NO_PROXY: LOOPBACK, no_proxy: LOOPBACK } : pick(env, PROXY_VARIABLES)),
        ...Object.fromEntries(handed),
      },
      files: Object.fromEntries(copied),
      routes: this.#routes,
      browser: this.#browser,
    };
  }

  /** Makes requests from outside the sandbox, through the person's own proxy if they have one. */
  dispatcher(): Promise<Dispatcher> {
    const { env } = this.#options;
    return (this.#dispatcher ??= import('undici').then(({ EnvHttpProxyAgent }) => {
      return new EnvHttpProxyAgent({
        httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? '',
        httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? '',
        noProxy: `${LOOPBACK},${env.no_proxy ?? env.NO_PROXY ?? ''}`,
        headersTimeout: 0,
        bodyTimeout: 0,
      });
    }));
  }

  /** The registries that jobs have called since then. With no proxy to see that, those that the output names. */
  registriesUsed(since: number, output: string): URL[] {
    const known = [...this.#registries.urls, ...PUBLIC_REGISTRIES.map((host) => new URL(`https://${host}`))];
    return known.filter((url) =>
      this.#options.enabled ? (this.#used.get(url.origin) ?? 0) >= since : output.includes(url.host),
    );
  }

  async isDown({ origin, pathname }: URL): Promise<boolean> {
    const request = { origin, path: pathname, method: 'HEAD', signal: AbortSignal.timeout(10_000) };
    const reply = await (await this.dispatcher()).request(request).catch(() => undefined);
    return !reply || [429, 500, 502, 503, 504].includes(reply.statusCode);
  }

  async close(): Promise<void> {
    for (const server of this.#servers) server.close();
    await Promise.all([this.#keeper.close(), this.#dispatcher?.then((dispatcher) => dispatcher.destroy())]);
  }

  #contacted({ host, port, allowed }: Contact): void {
    if (!allowed) return this.onDenied?.(port === 80 || port === 443 ? host : `${host}:${port}`);
    for (const scheme of ['http', 'https'])
      this.#used.set(URL.parse(`${scheme}://${host}:${port}`)?.origin ?? '', Date.now());
  }
}

function portOfUrl(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80));
}
