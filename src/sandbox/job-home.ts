/** A job's environment and home folder, built from nothing but what is named here and in the settings. */
import { existsSync, lstatSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isInside, makeRealFolder } from '../system/files.ts';
import { browsersFolder } from './chromium.ts';
import type { RegistryConfig } from './registries.ts';
import { PATH_VARIABLES, TOOLCHAINS } from './visibility.ts';

const HARMLESS = [
  'LANG',
  'LC_ALL',
  'TZ',
  'USER',
  'LOGNAME',
  'PYENV_VERSION',
  'RUSTUP_TOOLCHAIN',
  'VIRTUAL_ENV',
  ...PATH_VARIABLES,
];

const NO_TELEMETRY = [
  'DO_NOT_TRACK',
  ...['NEXT', 'NUXT', 'ASTRO', 'TURBO'].map((tool) => `${tool}_TELEMETRY_DISABLED`),
];

/** Downloads that are worth keeping between jobs. The rest of a job's home starts empty. */
const CACHES = {
  npm_config_cache: 'npm',
  YARN_CACHE_FOLDER: 'yarn',
  COREPACK_HOME: 'corepack',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  GOMODCACHE: 'go',
};

/** The same, for tools that keep their downloads beside their settings. */
const LINKED_CACHES = { '.cargo/registry': 'cargo', '.local/share/pnpm': 'pnpm', '.m2/repository': 'maven' };

export function pick(env: NodeJS.ProcessEnv, names: string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (env[name] === undefined ? [] : [[name, env[name]]])));
}

/** Fills the empty folder `home`, and returns the variables that go with it. */
export function furnishHome(
  home: string,
  cache: string,
  person: { home: string; env: NodeJS.ProcessEnv; registries: RegistryConfig; readable: string[] },
): Record<string, string> {
  const place = (path: string): string => (mkdirSync(dirname(path), { recursive: true }), path);
  for (const path of TOOLCHAINS) {
    if (existsSync(join(person.home, path))) symlinkSync(join(person.home, path), place(join(home, path)));
  }
  for (const [path, folder] of Object.entries(LINKED_CACHES)) {
    if (!lstatSync(join(cache, folder), { throwIfNoEntry: false })) mkdirSync(join(cache, folder));
    symlinkSync(join(cache, folder), place(join(home, path)));
  }
  // The project's own suite finds the person's browsers, and can download another beside them.
  const [theirs, browsers] = [browsersFolder(person.env, person.home), makeRealFolder(cache, 'playwright')];
  for (const name of existsSync(theirs) ? readdirSync(theirs).filter((one) => /^\w+-\d+$/.test(one)) : []) {
    if (!lstatSync(join(browsers, name), { throwIfNoEntry: false }))
      symlinkSync(join(theirs, name), join(browsers, name));
  }
  // With this prefix, an `npm install --global` in init.sh works and touches nothing of the person's.
  const { files } = person.registries;
  for (const [path, text] of Object.entries({
    ...files,
    '.npmrc': `${files['.npmrc'] ?? ''}\nprefix=${home}/.local\n`,
  })) {
    writeFileSync(place(join(home, path)), text);
  }
  // So that `~/sdk` means the same in a job. Nothing is written through a link.
  const linked = [...TOOLCHAINS, ...Object.keys(LINKED_CACHES)];
  for (const path of person.readable.map((one) => relative(person.home, one)).sort()) {
    const isTaken = linked.some((other) => isInside(path, other)) || existsSync(join(home, path));
    if (isTaken || isInside(path, '..')) continue;
    symlinkSync(join(person.home, path), place(join(home, path)));
    linked.push(path);
  }
  return {
    ...pick(person.env, HARMLESS),
    ...person.registries.env,
    ...Object.fromEntries(Object.entries(CACHES).map(([name, folder]) => [name, join(cache, folder)])),
    PLAYWRIGHT_BROWSERS_PATH: browsers,
    // Their hosts are closed, and each attempt would be reported as a host to allow.
    ...Object.fromEntries(NO_TELEMETRY.map((name) => [name, '1'])),
    HOME: home,
    PATH: `${person.env.PATH}:${dirname(process.execPath)}:${home}/.local/bin`,
    SHELL: '/bin/bash',
    TERM: 'dumb',
    npm_config_update_notifier: 'false',
  };
}
