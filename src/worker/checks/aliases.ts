import { writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { shipped } from '../../package.ts';
import { isFile } from '../../system/files.ts';

/** Vite's templates keep the app's settings in the second. */
const SETTINGS = ['tsconfig.json', 'tsconfig.app.json', 'jsconfig.json'];

/**
 * Writes the settings by which specs resolve imports, and returns their path. The project's aliases hold, except that
 * Playwright is always Pawl's own, whatever the project has installed or mapped.
 */
export async function writeImportSettings(workspace: string, folder: string): Promise<string> {
  const aliases: [string, string[]][] = [];
  for (const file of SETTINGS.map((name) => join(workspace, name)).filter(isFile)) {
    const { parseTsconfig } = await import('get-tsconfig');
    try {
      const { baseUrl = '.', paths = {} } = parseTsconfig(file).compilerOptions ?? {};
      for (const [name, targets] of Object.entries(paths))
        aliases.unshift([name, targets.map((target) => resolve(dirname(file), baseUrl, target))]);
    } catch {
      // A spec that needs an alias from a broken file fails to load, and says which.
    }
  }
  const own = [shipped('dist/worker/playwright/test.js')];
  const paths = { ...Object.fromEntries(aliases), '@playwright/test': own, 'playwright/test': own };
  const file = join(folder, 'imports.json');
  writeFileSync(file, JSON.stringify({ compilerOptions: { allowJs: true, paths } }));
  return file;
}
