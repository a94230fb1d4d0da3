import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { agent } from '../../support/project.ts';
import { setUp } from './setup.ts';

const PASSWORDS = { run: 'secret-of-the-run', worker: 'secret-of-the-worker' };

/** git's own HTTP server, behind TLS and a password. Resolves to the remote's URL for each user. */
async function serveGit({ root }) {
  const known = Object.entries(PASSWORDS).map((pair) => `Basic ${btoa(pair.join(':'))}`);
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => readFileSync(join(root, name)));
  const server = createServer({ key, cert }, async (request, response) => {
    if (!known.includes(request.headers.authorization))
      return response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    const [path, query = ''] = request.url.split('?');
    const cgi = { PATH_INFO: path, QUERY_STRING: query, REQUEST_METHOD: request.method, REMOTE_USER: 'someone' };
    const body = {
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    };
    const env = { PATH: process.env.PATH, GIT_PROJECT_ROOT: root, GIT_HTTP_EXPORT_ALL: '1', ...cgi, ...body };
    const git = spawn('git', ['http-backend'], { env });
    request.pipe(git.stdin).on('error', () => {});
    const answer = await buffer(git.stdout);
    const [, type] = /Content-Type: (.*)/.exec(answer.toString('latin1'));
    response.writeHead(200, { 'content-type': type }).end(answer.subarray(answer.indexOf('\r\n\r\n') + 4));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return (user) => `https://${user}:${PASSWORDS[user]}@127.0.0.1:${server.address().port}/remote.git`;
}

test("commits travel over HTTPS, and the run's password never reaches a worker", async (context) => {
  const { cluster, project } = await setUp(context, { tls: true });
  const urlOf = await serveGit(cluster);
  const env = { GIT_SSL_CAINFO: cluster.certificate };
  const p = project({ features: ['a'] });
  Object.assign(p.env, env);
  const args = ['run', '--queue', cluster.queue, '--remote', urlOf('run'), ...agent()];

  const stranger = await cluster.worker('stranger', { env });
  const refused = await p.pawl(...args);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('On stranger: git cannot fetch') });
  stranger.child.kill('SIGINT');
  await stranger.done;

  const member = await cluster.worker('member', { env, args: ['--remote', urlOf('worker')] });
  const built = await p.pawl(...args);
  expect([built.status, await p.states(), cluster.refs()]).toEqual([0, { a: 'passing' }, []]);
  const written = [refused.text, built.text, stranger.output, member.output, p.read('.git/pawl/journal.jsonl')];
  expect(written.join()).not.toContain('secret-of');
});
