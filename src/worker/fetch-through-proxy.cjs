// What NODE_USE_ENV_PROXY does, for a Node before 22.21. Every Node in a job loads this, so it waits for a first use.
const DISPATCHER = Symbol.for('undici.globalDispatcher.1');
const original = globalThis.fetch;

if (original) {
  globalThis.fetch = function fetch(input, options) {
    const isLocal = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])[:/]/.test(input?.url ?? input);
    // A dispatcher of the program's own, such as a mock, stays.
    if (!isLocal && (globalThis[DISPATCHER]?.constructor.name ?? 'Agent') === 'Agent') {
      const { EnvHttpProxyAgent, setGlobalDispatcher } = require('undici');
      setGlobalDispatcher(new EnvHttpProxyAgent());
    }
    return original(input, options);
  };
}
