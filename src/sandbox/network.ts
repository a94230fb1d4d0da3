import type { Server } from 'node:net';
import { join } from 'node:path';
import type { Dispatcher } from 'undici';
import type { Provisions } from '../protocol/messages.ts';
import type { Settings } from '../settings/schema.ts';
import { forward, isLoopback, portOfUrl } from '../system/sockets.ts';
import type { Contact } from './daemon.ts';
import { proxySettings } from './proxy-settings.ts';
import { DOWNLOAD_HOSTS, PUBLIC_REGISTRIES } from './registries.ts';

const LOOPBACK = 'localhost,127.0.0.1,::1';

interface NetworkOptions {
  /** Whether jobs go through the sandbox's proxy. */
  enabled: boolean;
  settings: Settings;
  env: NodeJS.ProcessEnv;
}

/** What jobs may reach, and what they have reached. */
export class Network {
  /** Ports on this machine's loopback that jobs may use, each with the socket that leads to it. */
  readonly routes: Provisions['routes'] = [];
  onDenied?: (host: string) => void;
  readonly #options: NetworkOptions;
  /** The ones that the person has configured. */
  readonly #registries: URL[];
  readonly #servers: Server[] = [];
  /** When each registry was last used, by origin. */
  readonly #used = new Map<string, number>();
  /** The same for the hosts that were denied. */
  readonly #denied = new Map<string, number>();
  #dispatcher?: Promise<Dispatcher>;

  constructor(options: NetworkOptions, registries: URL[]) {
    this.#options = options;
    this.#registries = registries;
  }

  get allowedHosts(): string[] {
    // Yarn knows no NO_PROXY, and so asks the proxy even for a registry on loopback.
    const configured = this.#registries.map((url) =>
      isLoopback(url.hostname) ? `${url.hostname}:${portOfUrl(url)}` : url.host,
    );
    return [...PUBLIC_REGISTRIES, ...DOWNLOAD_HOSTS, ...configured, ...this.#options.settings.allowHosts];
  }

  /** For a job. The runtime leaves private networks out of its proxy, and a company's registry is often on one. */
  get variables(): Record<string, string> {
    const { enabled, env } = this.#options;
    return enabled ? { NO_PROXY: LOOPBACK, no_proxy: LOOPBACK } : proxySettings(env);
  }

  /** For jobs with a loopback of their own. The sockets go in `folder`. */
  async openRoutes(folder: string): Promise<void> {
    const local = this.#registries.filter((url) => isLoopback(url.hostname));
    for (const port of new Set([...this.#options.settings.services, ...local.map(portOfUrl)])) {
      const socket = join(folder, `port-${port}`);
      const registry = local.find((url) => portOfUrl(url) === port);
      const onUse = registry && (() => void this.#used.set(registry.origin, Date.now()));
      this.#servers.push(await forward({ path: socket }, { host: 'localhost', port }, onUse));
      this.routes.push({ port, socket });
    }
  }

  note({ host, port, allowed }: Contact): void {
    if (!allowed) {
      const name = port === 80 || port === 443 ? host : `${host}:${port}`;
      this.#denied.set(name, Date.now());
      return this.onDenied?.(name);
    }
    for (const scheme of ['http', 'https'])
      this.#used.set(URL.parse(`${scheme}://${host}:${port}`)?.origin ?? '', Date.now());
  }

  deniedSince(since: number): string[] {
    return [...this.#denied].flatMap(([host, at]) => (at >= since ? host : []));
  }

  /** Makes requests from outside the sandbox, through the person's own proxy if they have one. */
  dispatcher(): Promise<Dispatcher> {
    const { HTTP_PROXY = '', HTTPS_PROXY = '', NO_PROXY = '' } = proxySettings(this.#options.env);
    return (this.#dispatcher ??= import('undici').then(({ EnvHttpProxyAgent }) => {
      return new EnvHttpProxyAgent({
        httpProxy: HTTP_PROXY,
        httpsProxy: HTTPS_PROXY,
        noProxy: `${LOOPBACK},${NO_PROXY}`,
        headersTimeout: 0,
        bodyTimeout: 0,
      });
    }));
  }

  /** The registries that jobs have called since then. With no proxy to see that, those that the output names. */
  registriesUsed(since: number, output: string): URL[] {
    const known = [...this.#registries, ...PUBLIC_REGISTRIES.map((host) => new URL(`https://${host}`))];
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
    await (await this.#dispatcher)?.destroy();
  }
}
