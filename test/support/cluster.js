import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { CLI } from './scratch.js';

export const PASSWORD = 'redis-secret-4711';

/** A Redis server on loopback, a bare repository and `pawl worker` processes, in a scratch folder. */
export class Cluster {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'pawl-')));
  remote = join(this.root, 'remote.git');
  /** With TLS, what `NODE_EXTRA_CA_CERTS` must name. */
  certificate;
  #port = 0;
  #redis;
  #workers = [];

  static async start({ tls = false } = {}) {
    const cluster = new Cluster();
    execFileSync('git', ['init', '--quiet', '--bare', cluster.remote]);
    if (tls) cluster.certificate = selfSigned(cluster.root);
    cluster.#port = await freePort();
    await cluster.startRedis();
    return cluster;
  }

  get queue() {
    return `${this.certificate ? 'rediss' : 'redis'}://:${PASSWORD}@127.0.0.1:${this.#port}`;
  }

  /** For `pawl run`. */
  get args() {
    return ['--queue', this.queue, '--remote', this.remote];
  }

  async startRedis() {
    const port = String(this.#port);
    const listen = this.certificate
      ? {
          port: '0',
          'tls-port': port,
          'tls-cert-file': 'cert.pem',
          'tls-key-file': 'key.pem',
          'tls-auth-clients': 'no',
        }
      : { port };
    const config = { ...listen, bind: '127.0.0.1', requirepass: PASSWORD, save: '3600 1000000' };
    const args = Object.entries(config).flatMap(([name, value]) => [`--${name}`, value]);
    this.#redis = await launch('redis-server', args, { cwd: this.root, env: { PATH: process.env.PATH } }, /Ready to/);
  }

  /** Redis saves its data when it is asked to end, and not when it is killed. */
  async stopRedis({ keepData }) {
    this.#redis.child.kill(keepData ? 'SIGTERM' : 'SIGKILL');
    await this.#redis.done;
    if (!keepData) rmSync(join(this.root, 'dump.rdb'), { force: true });
  }

  /** Like another machine, it has a home of its own and inherits no variable. `files` go in its `-C` folder. */
  async worker(name, { args = [], env, files = {}, cli = CLI } = {}) {
    const [home, temporary, folder] = ['home', 'tmp', 'folder'].map((part) => join(this.root, name, part));
    for (const path of [home, temporary, folder]) mkdirSync(path, { recursive: true });
    for (const [path, text] of Object.entries(files)) writeFileSync(join(folder, path), text);
    const environment = {
      PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
      HOME: home,
      TMPDIR: temporary,
      PLAYWRIGHT_BROWSERS_PATH: process.env.PLAYWRIGHT_BROWSERS_PATH ?? join(process.env.HOME, '.cache/ms-playwright'),
      ...(this.certificate && { NODE_EXTRA_CA_CERTS: this.certificate }),
      ...env,
    };
    const command = [cli, 'worker', '--queue', this.queue, '--name', name, ...args];
    const worker = await launch(process.execPath, command, { cwd: folder, env: environment }, /takes jobs/);
    this.#workers.push(worker);
    return worker;
  }

  /** Every ref on the remote. */
  refs() {
    const listing = execFileSync('git', ['-C', this.remote, 'for-each-ref', '--format=%(refname)'], {
      encoding: 'utf8',
    });
    return listing.split('\n').filter(Boolean);
  }

  async remove() {
    const all = [...this.#workers, this.#redis];
    for (const { child } of all) child.kill('SIGKILL');
    await Promise.all(all.map(({ done }) => done));
    rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}

async function launch(program, args, options, ready) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const launched = { child, output: '', done: once(child, 'exit').then(([status]) => status) };
  await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text) => ready.test((launched.output += text)) && resolve());
    launched.done.then(() => reject(new Error(`${program} ended:\n${launched.output}`)), reject);
  });
  return launched;
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export function selfSigned(folder) {
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem';
  const subject = ['-subj', '/CN=pawl', '-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync('openssl', [...request.split(' '), ...subject], { cwd: folder, stdio: 'ignore' });
  return join(folder, 'cert.pem');
}
