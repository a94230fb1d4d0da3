import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { Network } from '../../src/sandbox/network.ts';
import { settingsSchema } from '../../src/settings/schema.ts';
import { agent, checksOf, project } from '../support/project.ts';

// This is a quick test so that it runs on each version of Node, which differ in what they need.
test("an app's fetch and Yarn go through the sandbox's proxy", async () => {
  // The person's own proxy answers for every host, so nothing leaves this machine.
  const upstream = createServer((request, response) => response.end(`reached ${request.headers.host}`));
  upstream.on('connect', (_, socket) => (socket.write('HTTP/1.1 200 OK\r\n\r\n'), upstream.emit('connection', socket)));
  await once(upstream.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => upstream.close().closeAllConnections());
  const probe = `for host in allowed.invalid denied.invalid; do
      node -e "fetch('http://$host').then((reply) => reply.ok ? reply.text() : 'denied', () => 'denied').then(console.log)"
    done; test "$YARN_HTTPS_PROXY" = "$HTTPS_PROXY" && echo yarn too`;
  const p = project({
    features: ['a'],
    files: { ...checksOf('a'), 'probe.sh': probe },
    settings: { allowHosts: ['allowed.invalid'] },
  });
  p.env.HTTP_PROXY = p.env.HTTPS_PROXY = `127.0.0.1:${upstream.address().port}`;

  await p.pawl('run', ...agent('bash probe.sh'));

  expect(p.outputs()).toEqual(['reached allowed.invalid\ndenied\nyarn too\n']);
  expect((await p.status()).deniedHosts).toEqual(['denied.invalid']);
});

test('hosts that only serve downloads are open, and those that take a push are not', () => {
  const { allowedHosts } = new Network({ enabled: true, settings: settingsSchema.parse({}), env: {} }, []);
  expect(allowedHosts).toEqual(expect.arrayContaining(['binaries.prisma.sh', 'fonts.gstatic.com', 'cdn.jsdelivr.net']));
  expect(allowedHosts.filter((host) => /^(api\.)?github\.com$|storage\.googleapis|\*/.test(host))).toEqual([]);
});
