// Builds dist/, with the dashboard's page, and the JSON Schema of pawl.json.
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function run(command, ...args) {
  if (spawnSync(command, args, { stdio: 'inherit' }).status !== 0) process.exit(1);
}

rmSync('dist', { recursive: true, force: true });
run('node_modules/.bin/tsc');
for (const asset of ['roles/prompts', 'worker/playwright/imports.json']) {
  cpSync(`src/${asset}`, `dist/${asset}`, { recursive: true });
}
chmodSync('dist/cli/main.js', 0o755);

// A test runner sets this too, and its value would put React's slow development build into the page.
process.env.NODE_ENV = 'production';
const vite = await import('vite');
await vite.build({
  root: 'src/dashboard/page',
  logLevel: 'warn',
  build: {
    outDir: '../../../dist/dashboard/page',
    emptyOutDir: true,
    // The page's content security policy allows no data: URL.
    assetsInlineLimit: 0,
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    license: { fileName: 'licenses.md' },
    // The page shares modules with the CLI, but none of their functions that need Node.
    rolldownOptions: { external: [/^node:/], treeshake: { moduleSideEffects: 'no-external' } },
  },
});

const { z } = await import('zod');
const { settingsSchema } = await import('../dist/settings/schema.js');
const schema = z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' });
writeFileSync('pawl.schema.json', `${JSON.stringify({ title: 'pawl.json', ...schema }, null, 2)}\n`);
