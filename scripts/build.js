// Builds the library and the dashboard's page in dist/, the programs in bin/, and the JSON Schema of pawl.json.
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function run(command, ...args) {
  if (spawnSync(command, args, { stdio: 'inherit' }).status !== 0) process.exit(1);
}

for (const folder of ['dist', 'bin']) rmSync(folder, { recursive: true, force: true });
run('node_modules/.bin/tsc');
for (const asset of [
  'roles/prompts',
  'api/attached/SKILL.md',
  'project/replay.mjs',
  'worker/fetch-through-proxy.cjs',
  'worker/playwright/chromium.sh',
]) {
  cpSync(`src/${asset}`, `dist/${asset}`, { recursive: true });
}

// A test runner sets this too, and its value would put React's slow development build into the page.
process.env.NODE_ENV = 'production';
const vite = await import('vite');
const page = await vite.build({
  root: 'src/views/dashboard/page',
  logLevel: 'warn',
  build: {
    outDir: '../../../../dist/views/dashboard/page',
    emptyOutDir: true,
    // The page's content security policy allows no data: URL.
    assetsInlineLimit: 0,
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    license: { fileName: 'licenses.md' },
    // The page shares modules with the CLI, but none of their functions that need Node.
    rolldownOptions: { external: [/^node:/], treeshake: { moduleSideEffects: 'no-external' } },
  },
});
if (page.output.some(({ imports }) => imports?.some((name) => name.startsWith('node:'))))
  throw new Error('The page uses a function that needs Node.');

// A worker starts for every job, so the programs are bundled, and as CommonJS, which Node starts 20 ms sooner.
// The library stays as tsc wrote it.
const PROGRAMS = { pawl: 'cli/main', worker: 'worker/main', daemon: 'sandbox/daemon-main' };
// These load at every start. The others are large, and load only when they are needed.
const INLINE = /^(zod|jsonc-parser|commander|@commander-js.*|@npmcli.*|which|p-limit|picomatch|fastest-levenshtein)$/;
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const external = Object.keys(dependencies).filter((name) => !INLINE.test(name));
for (const [name, entry] of Object.entries(PROGRAMS)) {
  await vite.build({
    logLevel: 'warn',
    ssr: { noExternal: true, external, resolve: { mainFields: ['module', 'main'] } },
    build: {
      ssr: `src/${entry}.ts`,
      outDir: 'bin',
      emptyOutDir: false,
      license: { fileName: `licenses-${name}.md` },
      rolldownOptions: {
        output: {
          format: 'cjs',
          dynamicImportInCjs: false,
          entryFileNames: `${name}.js`,
          chunkFileNames: `${name}-[name].js`,
        },
      },
    },
  });
}
writeFileSync('bin/package.json', '{ "type": "commonjs" }\n');
chmodSync('bin/pawl.js', 0o755);

const { z } = await import('zod');
const { settingsSchema } = await import('../dist/settings/schema.js');
const schema = z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' });
writeFileSync('pawl.schema.json', `${JSON.stringify({ title: 'pawl.json', ...schema }, null, 2)}\n`);
