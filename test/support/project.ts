import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname } from 'node:path';
import { onTestFinished } from 'vitest';
import { Project } from './scratch.js';

export * from './scratch.js';

/** A project that is removed when the test ends. */
export function project(contents = {}) {
  const made = new Project();
  onTestFinished(() => made.remove());
  return made.fill(contents);
}

/** Writes a file outside the project, which can be run. */
export function put(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o755 });
}

/** A server of the test's own on loopback, closed when the test ends. Resolves to its port. */
export async function serve(handle) {
  const server = createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return (server.address() as { port: number }).port;
}
