/** Which of the machine's files a job can read. Whole private areas are hidden, and toolchains are let back in. */
import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { shipped } from '../package.ts';
import { isInside, which } from '../system/files.ts';

const PRIVATE_AREAS = words(`
  /home /root /Users /mnt /media /Volumes /tmp /var/tmp /run /var/run /etc/ssh /etc/ssl/private /etc/shadow
  /etc/gshadow /var/lib/docker
`);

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
  NVM_DIR VOLTA_HOME PYENV_ROOT RUSTUP_HOME GOROOT JAVA_HOME ASDF_DATA_DIR MISE_DATA_DIR NODE_EXTRA_CA_CERTS
  SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE PIP_CERT CURL_CA_BUNDLE
`);

export interface Visibility {
  hidden: string[];
  /** Inside what is hidden. Something hidden inside one of these stays hidden. */
  shown: string[];
}

export interface Needs {
  home: string;
  env: NodeJS.ProcessEnv;
  /** Hidden as well: the project's own folder, and other jobs'. */
  private: string[];
  readable: string[];
  /** Agent commands. A file or a program on PATH that one names can be read, with the folder around it. */
  commands: string[];
}

export function visibility({ home, env, commands, ...needs }: Needs): Visibility {
  const pointers = SECRET_POINTERS.flatMap((name) => env[name]?.split(':') ?? []);
  const hidden = existing([...PRIVATE_AREAS, home, tmpdir(), ...pointers, ...needs.private]);
  const expand = (path: string): string => path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, home);

  const programs = [dirname(process.execPath), ...(env.PATH ?? '').split(':')];
  const named = commands
    .flatMap((command) => Array.from(command.matchAll(/"([^"]+)"|'([^']+)'|[^\s"';|&<>()=]+/g)))
    .map(([word, double, single]) => expand(double ?? single ?? word));
  const installed = named.flatMap((word) => which(word, env) ?? []).flatMap(trailOf);
  const shown = existing([
    ...TOOLCHAINS.map((path) => join(home, path)),
    ...PATH_VARIABLES.flatMap((name) => env[name] ?? []),
    ...programs.flatMap((bin) => [
      bin,
      ...['lib', 'libexec', 'include', 'pyvenv.cfg'].map((name) => join(bin, '..', name)),
    ]),
    ...['bin', 'dist', 'demo', 'package.json'].map(shipped),
    ...[shipped(''), createRequire(import.meta.url).resolve('zod')].flatMap((path) => packagesAround(path) ?? []),
    ...existing([...named, ...installed]).flatMap((path) => withSurroundings(path, home)),
    ...needs.readable.map(expand),
  ]);
  return {
    hidden,
    shown: shown.filter((path) => !hidden.includes(path) && hidden.some((area) => isInside(path, area))),
  };
}

/** A read-only view does not stop a connection, so sockets that would be visible are covered one by one. */
export function visibleSockets({ hidden, shown }: Visibility): string[] {
  if (process.platform !== 'linux') return [];
  const depthIn = (areas: string[], path: string): number =>
    Math.max(0, ...areas.filter((area) => isInside(path, area)).map((area) => area.length));
  const sockets = existing([...new Set(readFileSync('/proc/net/unix', 'utf8').match(/(?<= )\/.*/g))]);
  return sockets.filter((path) => depthIn(shown, path) >= depthIn(hidden, path)).sort();
}

/** Installers link to a program, and people link to those links. It starts only if each one on the way can be read. */
function trailOf(path: string): string[] {
  if (!lstatSync(path).isSymbolicLink()) return [path];
  const folder = realpathSync(dirname(path));
  return [folder, ...trailOf(resolve(folder, readlinkSync(path)))];
}

/** A script may import its neighbours, and a package its dependencies. A dot-folder at home may hold credentials. */
function withSurroundings(path: string, home: string): string[] {
  const packages = packagesAround(path);
  if (packages) return [packages];
  return statSync(path).isFile() && !dirname(path).startsWith(`${home}/.`) ? [path, dirname(path)] : [path];
}

/** The outermost node_modules folder in a path, which holds whatever the packages inside it import. */
function packagesAround(path: string): string | undefined {
  return /^.*?\/node_modules(?=\/)/.exec(path)?.[0];
}

function existing(paths: string[]): string[] {
  return [
    ...new Set(paths.filter((path) => path.startsWith('/') && existsSync(path)).map((path) => realpathSync(path))),
  ];
}

function words(text: string): string[] {
  return text.trim().split(/\s+/);
}
