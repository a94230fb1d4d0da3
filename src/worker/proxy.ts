import { shipped } from '../package.ts';

/** For programs that ignore HTTPS_PROXY, which is the only way out of the sandbox. */
export function proxyVariables({ HTTPS_PROXY: proxy }: Record<string, string>): Record<string, string> {
  if (!proxy) return {};
  const variables = { NODE_USE_ENV_PROXY: '1', YARN_HTTP_PROXY: proxy, YARN_HTTPS_PROXY: proxy };
  if (Number.parseInt(process.versions.node) >= 24) return variables;
  const NODE_OPTIONS = process.allowedNodeEnvironmentFlags.has('--use-env-proxy')
    ? // Node 22 would print this at every start, into output that a check may compare.
      '--disable-warning=UNDICI-EHPA'
    : `--require ${JSON.stringify(shipped('dist/worker/fetch-through-proxy.cjs'))}`;
  return { ...variables, NODE_OPTIONS };
}
