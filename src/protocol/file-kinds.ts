/** What kind of file a name or a text suggests. Pure. */
import { basename } from 'node:path';
import { DEPENDENCY_FOLDERS } from './layout.ts';

/** Never anybody's work, so not worth a word when it stays behind. These are patterns for git. */
export const DEBRIS = [
  ...DEPENDENCY_FOLDERS,
  '__pycache__',
  '.pytest_cache',
  '.playwright-mcp',
  '.DS_Store',
  'nohup.out',
  '*.pid',
];

const TOOL_FOLDER =
  /^(\.(next|nuxt|output|svelte-kit|astro|angular|vite|turbo|parcel-cache|cache|gradle|tox|mypy_cache|ruff_cache|nyc_output|pnpm-store)|playwright-report|test-results|htmlcov|.+\.egg-info)$/;
/** These hold build output at the top of a package, and often source anywhere else. */
const BUILD_FOLDER = /^(dist|build|target|coverage)$/;
export const MANIFESTS = [
  'package.json',
  'pyproject.toml',
  'Cargo.toml',
  'pom.xml',
  'build.gradle',
  'build.gradle.kts',
];

const DATABASE = /\.(sqlite3?|db)(-wal|-shm|-journal)?$/i;
const RUNTIME_FILE = new RegExp(`\\.(log|tsbuildinfo|pyc|o|class)$|${DATABASE.source}`, 'i');
const SAMPLES_FOLDER = /(^|\/)_*(fixtures?|testdata|tests?|specs?|samples?|examples?|seeds?)_*\//i;

const SECRET_FILE =
  /^(\.env(\..+)?|.+\.env|\.dev\.vars|\.netrc|\.pgpass|\.pypirc|\.git-credentials|credentials\.json|id_(rsa|dsa|ecdsa|ed25519)|.+\.(key|pem|p12|pfx|jks|keystore))$/i;
const TEMPLATE = /(^|[._-])(example|sample|template|dist|defaults|schema)([._-]|$)/i;
const PUBLIC_HALF = /^-----BEGIN (CERTIFICATE|(RSA )?PUBLIC KEY)-----/;
const SECRET_TEXT =
  /(?<=-----BEGIN [A-Z ]*PRIVATE KEY-----(\s|\\n){1,4})[\w+/=]{40,}|(?<=:_(authToken|auth|password)=)[\w+/=-]{16,}/g;

/** The folder of build output that a path is in, or the path itself if it is a log or a database. */
export function outputAround(path: string, isPackage: (folder: string) => boolean): string | undefined {
  let above = '';
  for (const name of path.split('/').slice(0, -1)) {
    if (TOOL_FOLDER.test(name) || (BUILD_FOLDER.test(name) && (!above || isPackage(above)))) return `${above}${name}/`;
    above += `${name}/`;
  }
  return RUNTIME_FILE.test(path) && !SAMPLES_FOLDER.test(path) ? path : undefined;
}

export function isDatabase(path: string): boolean {
  return DATABASE.test(path);
}

/** By a folder's name: `cache` is a build tool's own, and `built` may have been built or installed, or hold data. */
export function kindOfFolder(name: string): 'cache' | 'built' | undefined {
  if (name === 'target' || DEBRIS.includes(name) || TOOL_FOLDER.test(name)) return 'cache';
  return BUILD_FOLDER.test(name) || /^(out|vendor|deps|_build|obj|bin|\.yarn)$/.test(name) ? 'built' : undefined;
}

export function isSecretsFile(path: string, contents: string): boolean {
  return SECRET_FILE.test(basename(path)) && !TEMPLATE.test(basename(path)) && !PUBLIC_HALF.test(contents);
}

/** Private keys and registry tokens, and those of `known` that the text holds. */
export function secretsIn(text: string, known: string[]): string[] {
  const likely = /PRIVATE KEY-----|:_(auth|password)/.test(text) ? (text.match(SECRET_TEXT) ?? []) : [];
  return [...known.filter((secret) => text.includes(secret)), ...likely];
}
