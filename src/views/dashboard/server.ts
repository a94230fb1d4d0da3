import { createServer, type Server } from 'node:http';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { ProjectOptions } from '../../api/options.ts';
import { shipped } from '../../package.ts';
import { codeOf, messageOf, UserError } from '../../system/errors.ts';
import { realPathOf } from '../../system/files.ts';
import { listen, portOf } from '../../system/sockets.ts';
import { addressOf } from './address.ts';
import { apiOf } from './api.ts';
import { Follower } from './follower.ts';
import { ownPageOnly, requireToken, strictHeaders } from './guards.ts';

const HOST = '127.0.0.1';
const HIGHEST_PORT = 65_535;
/** A page asks every second. */
const LAST_LOOK_MS = 2500;

export interface Dashboard {
  /** With the token. */
  url: string;
  /** First lets an open page have a last look, so that it shows how things ended. */
  close: () => Promise<void>;
}

export interface DashboardOptions extends ProjectOptions {
  port?: number;
  /** A run is about to start, and may have to make the project first. */
  besideRun?: boolean;
}

export async function serveDashboard({ port, besideRun = false, ...options }: DashboardOptions): Promise<Dashboard> {
  if (port !== undefined && !(Number.isInteger(port) && port >= 0 && port <= HIGHEST_PORT))
    throw new UserError(`${port} is no port.`, `Give --port a whole number up to ${HIGHEST_PORT}, or leave it out.`);
  const follower = new Follower(options, besideRun);
  if (!besideRun) await follower.look();

  const { token, usualPort } = addressOf(realFolder(resolve(options.projectDir ?? '.')));
  // A run in this process has its own uses for the global Request and Response.
  const server = createServer(getRequestListener(appOf(follower, token).fetch, { overrideGlobalObjects: false }));
  let askedAt = 0;
  server.on('request', () => (askedAt = Date.now()));
  await (port === undefined ? open(server, usualPort).catch(() => open(server, 0)) : open(server, port));
  return {
    url: `http://${HOST}:${portOf(server)}/?token=${token}`,
    async close() {
      if (besideRun && Date.now() - askedAt < LAST_LOOK_MS) await sleep(LAST_LOOK_MS);
      server.close().closeAllConnections();
    },
  };
}

/** The same through any link, and before a run has made it. */
function realFolder(path: string): string {
  return realPathOf(path) ?? join(realFolder(dirname(path)), basename(path));
}

function appOf(follower: Follower, token: string): Hono {
  const page = serveStatic({ root: shipped('dist/views/dashboard/page') });
  return new Hono()
    .use(strictHeaders, ownPageOnly)
    .get('/assets/:name{[\\w-]+\\.\\w+}', page)
    .use(requireToken(token))
    .get('/', page)
    .route('/api', apiOf(follower))
    .onError((error, c) =>
      c.text(error.message, error instanceof HTTPException ? error.status : error instanceof UserError ? 409 : 500),
    );
}

async function open(server: Server, port: number): Promise<void> {
  try {
    await listen(server, { host: HOST, port });
  } catch (error) {
    const cause = codeOf(error) === 'EADDRINUSE' ? 'is in use.' : `cannot be used: ${messageOf(error)}`;
    throw new UserError(`Port ${port} ${cause}`, 'Name another with --port, or leave --port out.');
  }
}
