import { existsSync, readdirSync, readFileSync } from 'node:fs';

// Features are found and not listed, so two of them can be built side by side without a merge conflict.
const root = new URL('../features/', import.meta.url);
const folders = readdirSync(root, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map((entry) => new URL(`${entry.name}/`, root));

export async function loadFeatures() {
  for (const folder of folders) await import(new URL('index.js', folder).href);
}

/** A reply that joins every file of this name, the core's first so that features can override it. */
export function bundle(name, type) {
  const files = [import.meta.url, ...folders].map((base) => new URL(name, base)).filter(existsSync);
  const body = files.map((file) => readFileSync(file, 'utf8')).join('\n');
  return { status: 200, headers: { 'content-type': `${type}; charset=utf-8` }, body };
}
