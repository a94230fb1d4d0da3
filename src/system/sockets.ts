import { once } from 'node:events';
import {
  connect,
  createServer,
  type AddressInfo,
  type ListenOptions,
  type NetConnectOpts,
  type Server,
} from 'node:net';

export async function listen<S extends Server>(server: S, address: ListenOptions): Promise<S> {
  await once(server.listen(address), 'listening');
  return server;
}

export function portOf(server: Server): number {
  return (server.address() as AddressInfo).port;
}

export function portOfUrl(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80));
}

/**
 * Joins each connection at `from` to a new one at `to`. A socket file can cross into a sandbox; a port cannot.
 * `onUse` is called for each connection, and whenever bytes come back.
 */
export function forward(from: ListenOptions, to: NetConnectOpts, onUse?: () => void): Promise<Server> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (near) => {
    onUse?.();
    const far = connect({ ...to, allowHalfOpen: true, noDelay: true });
    near.on('error', () => far.destroy()).pipe(far);
    far.on('error', () => near.destroy()).pipe(near);
    if (onUse) far.on('data', onUse);
  });
  return listen(server, from);
}

export function answers(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host, port }, () => (socket.destroy(), resolve(true)));
    socket.on('error', () => resolve(false));
  });
}

/** A port below the range that the system hands out, so that no outgoing connection takes it in the meantime. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = 20_000 + Math.floor(Math.random() * 10_000);
    if (!(await answers('127.0.0.1', port))) return port;
  }
}

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1?\]|0\.0\.0\.0)$/.test(hostname);
}
