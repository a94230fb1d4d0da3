// Builds dist/ and the JSON Schema of pawl.json.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

rmSync('dist', { recursive: true, force: true });
execFileSync('node_modules/.bin/tsc', { stdio: 'inherit' });
for (const asset of ['roles/prompts', 'worker/playwright/imports.json']) {
  cpSync(`src/${asset}`, `dist/${asset}`, { recursive: true });
}
chmodSync('dist/cli/main.js', 0o755);

const { z } = await import('zod');
const { settingsSchema } = await import('../dist/settings/schema.js');
const schema = z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' });
writeFileSync('pawl.schema.json', `${JSON.stringify({ title: 'pawl.json', ...schema }, null, 2)}\n`);
