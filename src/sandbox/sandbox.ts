import { existsSync, mkdtempSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { PROVIDERS, SUBSCRIPTION, type ProviderName } from '../protocol/agents.ts';
import type { Provisions } from '../protocol/messages.ts';
import { agentsInUse } from '../settings/agents.ts';
import type { Settings } from '../settings/schema.ts';
import { realPathOf } from '../system/files.ts';
import { shellWord } from '../system/text.ts';
import { browsersFolder, findChromium } from './chromium.ts';
import { SandboxDaemon } from './daemon.ts';
import { Handouts } from './handouts.ts';
import { furnishHome } from './job-home.ts';
import { Network } from './network.ts';
import { proxySettings } from './proxy-settings.ts';
import { registryConfig, type RegistryConfig } from './registries.ts';
import { isVisible, visibility, visibleSockets, type Visibility } from './visibility.ts';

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

/** A socket's path holds about a hundred bytes, and Chromium adds its own to a job's folder. */
const LONGEST_TEMPORARY = 32;

/** A job's own folders. */
export interface Mounts {
  writable: string[];
  readOnly: string[];
}

/** What jobs on this machine may read, reach and know. One serves a whole run. */
export class Sandbox {
  /** For sockets, whose paths must be short. It is removed when the run ends. */
  readonly folder: string;
  /** Without a network namespace, apps of different jobs compete for ports. */
  readonly sharesLoopback: boolean;
  readonly network: Network;
  readonly handouts: Handouts;
  readonly enabled: boolean;
  browser?: string;

  readonly #options: SandboxOptions;
  readonly #home: string;
  readonly #registries: RegistryConfig;
  readonly #daemon: SandboxDaemon;
  readonly #commands = new Map<string, Promise<string>>();
  #visibility!: Visibility;

  private constructor(options: SandboxOptions) {
    const { enabled, env, settings, project } = options;
    const providers = options.providers ?? agentsInUse(settings).flatMap(({ provider }) => provider ?? []);
    const modelKeys = providers.flatMap((provider) => PROVIDERS[provider].keys);
    this.handouts = new Handouts(settings, env, project, [...modelKeys, SUBSCRIPTION.variable]);
    proxySettings(env);
    const temporary = realPathOf(tmpdir()) ?? '';
    const isUsable = temporary && temporary.length <= LONGEST_TEMPORARY;
    this.folder = realpathSync(mkdtempSync(join(isUsable ? temporary : '/tmp', 'pawl-')));
    this.#options = options;
    this.enabled = enabled;
    this.#home = env.HOME ?? homedir();
    this.#registries = registryConfig(this.#home, env, options.npmrc);
    this.sharesLoopback = !enabled || process.platform !== 'linux';
    this.network = new Network(options, this.#registries.urls);
    this.#daemon = new SandboxDaemon(
      { sandbox: enabled, hosts: this.network.allowedHosts, folder: this.folder, mark: `PAWL_RUN=${this.folder}` },
      env,
      (contact) => this.network.note(contact),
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
    if (!this.sharesLoopback) await this.network.openRoutes(this.folder);
    this.browser = await findChromium(env);
    this.#visibility = visibility({
      home: this.#home,
      env,
      private: [...this.#options.private, this.folder],
      readable: [
        ...readable,
        browsersFolder(env, this.#home),
        ...settings.allowRead,
        ...this.network.routes.map(({ socket }) => socket),
      ],
      browser: this.browser,
      commands: [
        ...agentsInUse(settings).flatMap(({ command }) => command ?? []),
        ...Object.values(settings.mcpServers).map(({ command, args }) => [command, ...args].map(shellWord).join(' ')),
      ],
    });
  }

  /** The shell command that runs `command` with access to these folders. */
  confine(command: string, { writable, readOnly }: Mounts): Promise<string> {
    if (!this.enabled) return Promise.resolve(command);
    if (!this.#daemon.alive) return Promise.reject(new Error('Its daemon process was killed.'));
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
    if (!this.#commands.has(key)) this.#commands.set(key, this.#daemon.wrap(command, filesystem));
    return this.#commands.get(key)!;
  }

  /** Whether a job could read this path. */
  shows(path: string): boolean {
    return !this.enabled || isVisible(this.#visibility, path);
  }

  /** What a job is handed. This fills its empty `home`. */
  provide(home: string, cache: string): Omit<Provisions, 'root' | 'workspace' | 'scratch' | 'temporary'> {
    const { env } = this.#options;
    const handed = this.handouts.variables();
    const person = { home: this.#home, env, registries: this.#registries, readable: this.#visibility.named };
    return {
      env: {
        ...furnishHome(home, cache, person),
        ...(this.browser && { CHROME_BIN: this.browser }),
        ...this.network.variables,
        ...handed,
      },
      handed: Object.keys(handed),
      files: this.handouts.files(),
      // Only Linux's sandbox puts empty folders in place of the hidden ones.
      links: this.sharesLoopback ? [] : this.#visibility.links,
      privateFolders: this.sharesLoopback ? [] : ['/tmp'],
      routes: this.network.routes,
      browser: this.browser,
    };
  }

  async close(): Promise<void> {
    await Promise.all([this.#daemon.close(), this.network.close()]);
  }
}
