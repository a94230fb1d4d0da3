/** Which of the machine's files a job can read. All but the system is hidden, and toolchains are let back in. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { shipped } from '../package.ts';
import { isFile, isInside, realPathOf, which } from '../system/files.ts';
import { wordsOf } from '../system/text.ts';
import { installationOf, linksOn, type Link } from './installations.ts';

/** On Linux, every other folder of / and of /var is hidden. */
const SYSTEM = words('/bin /sbin /lib /lib32 /lib64 /libx32 /usr /etc /dev /proc /sys /nix /gnu /snap /var /var/cache');
const SYSTEM_DATA = words('/var/lib/ca-certificates /var/lib/dpkg /var/lib/gems /var/lib/ghc /var/lib/texmf');

/** A toolchain that is on PATH in one of these stands among the person's own files. */
const PERSONAL_AREAS = words('/home /root /Users /mnt /media /Volumes /tmp /var/tmp /run /var/run');
const PRIVATE_AREAS = words('/etc/ssh /etc/ssl/private /etc/shadow /etc/gshadow /usr/src /usr/local/src');

/** Variables that point at a secret or a socket, which may be outside the usual places. */
const SECRET_POINTERS = words(`
  XDG_RUNTIME_DIR XDG_CONFIG_HOME SSH_AUTH_SOCK GNUPGHOME DOCKER_CONFIG KUBECONFIG NETRC AWS_SHARED_CREDENTIALS_FILE
  AWS_CONFIG_FILE GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_CONFIG AZURE_CONFIG_DIR CLAUDE_CONFIG_DIR CODEX_HOME
`);

/** From the home folder. Each is also linked into the job's own home, which is where version managers look. */
export const TOOLCHAINS = words(`
  .nvm .volta .fnm .bun/bin .deno/bin .pyenv .rbenv .rustup .cargo/bin .cargo/env .asdf .sdkman .local/share/fnm
  .local/share/mise .local/share/uv/python .local/share/uv/tools .local/share/pipx .local/pipx .config/mise
  .tool-versions miniconda3 miniforge3 anaconda3 sdk
`);

/** Variables that name a toolchain or a list of certificates. They are passed on, and what they name can be read. */
export const PATH_VARIABLES = words(`
  NVM_DIR VOLTA_HOME PYENV_ROOT RUSTUP_HOME GOROOT JAVA_HOME ASDF_DATA_DIR MISE_DATA_DIR FNM_DIR NODE_EXTRA_CA_CERTS
  SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE PIP_CERT CURL_CA_BUNDLE
`);

export interface Visibility {
  hidden: string[];
  /** Inside what is hidden. Something hidden inside one of these stays hidden. */
  shown: string[];
  /** Hidden links that lead to what is shown. A job makes them anew. */
  links: Link[];
  /** What the person has named, and a job may look for under `~`. A dot-folder holds settings, and a job has its own. */
  named: string[];
}

export interface Needs {
  home: string;
  env: NodeJS.ProcessEnv;
  /** Hidden as well: the project's own folder, and other jobs'. */
  private: string[];
  readable: string[];
  /** Agent commands. A file or a program on PATH that one names can be read, with its package if it is in one. */
  commands: string[];
  browser?: string;
}

export function visibility({ home, env, commands, browser, ...needs }: Needs): Visibility {
  const expand = (path: string): string => expandHome(path, home);
  const personal = real([...PERSONAL_AREAS, home, tmpdir()]);
  const folders = existing([dirname(process.execPath), ...(env.PATH ?? '').split(':')]);
  const pointers = SECRET_POINTERS.flatMap((name) => env[name]?.split(':') ?? []);
  // Homebrew keeps its services' data beside its programs.
  const serviceData = folders.filter((bin) => existsSync(`${bin}/../Cellar`)).map((bin) => `${bin}/../var`);
  const hidden = real([
    ...personal,
    ...allButTheSystem(),
    ...PRIVATE_AREAS,
    ...pointers,
    ...serviceData,
    ...needs.private,
  ]);
  const isHidden = (path: string): boolean => depthIn(hidden, path) > 0;

  const named = commands.flatMap(wordsOf).map(expand);
  const programs = [
    ...named.flatMap((word) => (word.startsWith('/') ? word : (which(word, env) ?? []))),
    ...folders.flatMap(linksIn).filter((link) => isHidden(link) || isHidden(realPathOf(link) ?? '')),
    ...(browser ? [browser] : []),
  ].filter((path) => isFile(path) && !/^\/(dev|proc)\//.test(path));
  const wanted = existing([
    ...SYSTEM_DATA,
    ...TOOLCHAINS.map((path) => join(home, path)),
    ...PATH_VARIABLES.flatMap((name) => env[name] ?? []),
    ...folders,
    ...real(folders).flatMap((bin) => besideFolder(bin, depthIn(personal, bin) > 0)),
    ...['bin', 'dist', 'demo', 'package.json'].map(shipped),
    ...[shipped(''), createRequire(import.meta.url).resolve('zod')].flatMap((path) => installationOf(path) ?? []),
    ...programs,
    ...real(programs).flatMap((path) => installationOf(path) ?? []),
    ...(browser ? [dirname(browser)] : []),
    ...needs.readable.map(expand),
  ]);

  const view: Visibility = { hidden, shown: [], links: [], named: [] };
  for (const path of real(wanted).sort((a, b) => a.length - b.length)) {
    if (!hidden.includes(path) && !isVisible(view, path)) view.shown.push(path);
  }
  // A whole area that the person names, such as /srv, is theirs to open.
  const opened = real(needs.readable.map(expand)).filter(
    (path) => !real([...personal, ...needs.private]).includes(path),
  );
  view.hidden = hidden.filter((path) => !opened.includes(path));
  view.links = [...new Map(wanted.flatMap(linksOn))].filter(([path]) => !isVisible(view, path));
  const allowed = needs.readable.map(expand).filter((path) => isFile(path) || !path.startsWith(`${home}/.`));
  view.named = existing([...named.filter(isFile), ...allowed]);
  return view;
}

export function isVisible({ hidden, shown }: Visibility, path: string): boolean {
  return depthIn(shown, path) >= depthIn(hidden, path);
}

/** A read-only view does not stop a connection, so sockets that would be visible are covered one by one. */
export function visibleSockets(view: Visibility): string[] {
  if (process.platform !== 'linux') return [];
  const sockets = real([...new Set(readFileSync('/proc/net/unix', 'utf8').match(/(?<= )\/.*/g))]);
  return sockets.filter((path) => isVisible(view, path)).sort();
}

export function expandHome(path: string, home: string): string {
  return path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, () => home);
}

function allButTheSystem(): string[] {
  if (process.platform !== 'linux') return [];
  return ['/', '/var']
    .flatMap((folder) => readdirSync(folder, { withFileTypes: true }))
    .flatMap((entry) => (entry.isDirectory() ? join(entry.parentPath, entry.name) : []))
    .filter((path) => !SYSTEM.includes(path));
}

/** What the programs in a folder on PATH are likely to load. */
function besideFolder(bin: string, amongPersonalFiles: boolean): string[] {
  const prefix = dirname(bin);
  const isToolchain = !amongPersonalFiles && basename(bin) === 'bin' && !existsSync(join(prefix, '.git'));
  const parts = isToolchain ? [prefix] : ['lib', 'libexec', 'include'].map((name) => join(prefix, name));
  return [...parts, installationOf(`${bin}/program`) ?? bin];
}

function linksIn(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.flatMap((entry) => (entry.isSymbolicLink() ? join(folder, entry.name) : []));
  } catch {
    return [];
  }
}

function depthIn(areas: string[], path: string): number {
  return Math.max(0, ...areas.filter((area) => isInside(path, area)).map((area) => area.length));
}

function existing(paths: string[]): string[] {
  return [...new Set(paths)].filter((path) => path.startsWith('/') && realPathOf(path));
}

function real(paths: string[]): string[] {
  return [...new Set(existing(paths).map((path) => realPathOf(path)!))];
}

function words(text: string): string[] {
  return text.trim().split(/\s+/);
}
