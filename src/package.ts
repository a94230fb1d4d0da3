/** This file is one folder below the package's root, as the bundles in `bin/` are, so one relative path serves both. */
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** The path of a file that ships with Pawl, given from the package's root. */
export function shipped(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}

export function manifest(): { version: string; dependencies: Record<string, string> } {
  return JSON.parse(readFileSync(shipped('package.json'), 'utf8')) as ReturnType<typeof manifest>;
}

export function version(): string {
  return manifest().version;
}
