import { createRequire } from 'node:module';
import { connect, createServer } from 'node:net';
import { listen, portOf } from '../system/sockets.ts';

export const PLAYWRIGHT_CLI = createRequire(import.meta.url).resolve('@playwright/test/cli');

let proxyForBrowser: Promise<string> | undefined;

/** Chromium's flags. Pages reach allowed hosts through the sandbox's proxy, like everything else in the job. */
export async function browserArguments(env: Record<string, string>): Promise<string[]> {
  const proxy = URL.parse(env.HTTPS_PROXY ?? '');
  if (!proxy?.username) return [];
  return [`--proxy-server=${await (proxyForBrowser ??= signInTo(proxy))}`];
}

/** Chromium takes no proxy password on its command line, and Playwright's way to give one slows every request. */
async function signInTo(proxy: URL): Promise<string> {
  const credentials = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = `\r\nProxy-Authorization: Basic ${credentials}\r\nConnection: close\r\n`;
  const server = createServer((browser) => {
    const far = connect(Number(proxy.port), proxy.hostname);
    far.on('error', () => browser.destroy()).pipe(browser);
    browser.on('error', () => far.destroy());
    browser.once('data', (request: Buffer) => {
      far.write(request.toString('latin1').replace('\r\n', headers), 'latin1');
      browser.pipe(far);
    });
  });
  return `127.0.0.1:${portOf(await listen(server, { host: '127.0.0.1', port: 0 }))}`;
}
