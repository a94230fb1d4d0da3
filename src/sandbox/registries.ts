import { dirname, join } from 'node:path';
import { readIfThere } from '../system/files.ts';

export const PUBLIC_REGISTRIES = [
  'registry.npmjs.org',
  'registry.yarnpkg.com',
  'repo.yarnpkg.com',
  'jsr.io',
  'npm.jsr.io',
  'pypi.org',
  'files.pythonhosted.org',
  'crates.io',
  'index.crates.io',
  'static.crates.io',
  'proxy.golang.org',
  'sum.golang.org',
  'rubygems.org',
  'index.rubygems.org',
  'repo.maven.apache.org',
  'repo1.maven.org',
  'plugins.gradle.org',
  'repo.packagist.org',
  'api.nuget.org',
  'repo.hex.pm',
  'conda.anaconda.org',
  // Native addons are built against headers from here.
  'nodejs.org',
];

/** Hosts that only serve downloads, to installers, builds and pages. github.com is none: it also takes pushes. */
export const DOWNLOAD_HOSTS = [
  'release-assets.githubusercontent.com',
  'objects.githubusercontent.com',
  'raw.githubusercontent.com',
  'codeload.github.com',
  'unofficial-builds.nodejs.org',
  'binaries.prisma.sh',
  'ui.shadcn.com',
  'fonts.googleapis.com',
  'fonts.gstatic.com',
  'cdn.jsdelivr.net',
  'unpkg.com',
  'cdnjs.cloudflare.com',
  'cdn.tailwindcss.com',
  'code.jquery.com',
  'services.gradle.org',
  'downloads.gradle.org',
  'plugins-artifacts.gradle.org',
  'dl.google.com',
  'maven.google.com',
  'static.rust-lang.org',
  'releases.astral.sh',
  'dl.deno.land',
];

const VARIABLES =
  /^(npm_config_(registry|@.+:registry|cafile)|YARN_(NPM_REGISTRY_SERVER|REGISTRY)|COREPACK_NPM_REGISTRY|PIP_(EXTRA_)?INDEX_URL|UV_(DEFAULT_INDEX|INDEX_URL|INDEX)|GOPROXY)$/i;
const HOME_FILES = ['.yarnrc.yml', '.config/pip/pip.conf', '.pip/pip.conf', '.config/uv/uv.toml', '.cargo/config.toml'];

/** The person's package managers as a job may know them: where the registries are, but not how to sign in. */
export interface RegistryConfig {
  env: Record<string, string>;
  /** By path from the job's home folder. */
  files: Record<string, string>;
  urls: URL[];
}

/** `projectConfig` is the project's own .npmrc, if the person wrote it. It is in every workspace already. */
export function registryConfig(home: string, env: NodeJS.ProcessEnv, projectConfig = ''): RegistryConfig {
  const variables = Object.entries(env).filter(([name]) => VARIABLES.test(name));
  const npmrcs = [join(dirname(process.execPath), '../etc/npmrc'), env.npm_config_userconfig ?? join(home, '.npmrc')];
  const files = [
    ['.npmrc', npmrcs.map(readIfThere).join('\n')],
    ...HOME_FILES.map((path) => [path, readIfThere(join(home, path))]),
  ];
  const config = {
    env: Object.fromEntries(variables.map(([name, value = '']) => [name, withoutPasswords(value)])),
    files: Object.fromEntries(
      files.filter(([, text]) => text!.trim()).map(([path, text]) => [path!, shareable(text!)]),
    ),
  };
  const texts = [
    ...Object.values(config.env),
    ...Object.values(config.files),
    shareable(projectConfig),
    shareable(readIfThere('/etc/pip.conf')),
  ];
  const urls = texts.join('\n').match(/https?:\/\/[^\s"',|]+/g) ?? [];
  return { ...config, urls: urls.flatMap((url) => URL.parse(url) ?? []) };
}

/** A line such as `_authToken=${NPM_TOKEN}` holds no secret, and works once `env` hands that variable over. */
function shareable(text: string): string {
  const isPrivate = (line: string): boolean => {
    const name = line.split(/=|: /)[0]!;
    if (/auth|token|password|secret|key/i.test(name)) return !/[=:]\s*"?\$\{\w+\}"?\s*$/.test(line);
    return /^\s*[#;]|^\s*((https?[-_]?)?proxy|prefix|cache([-_]dir)?|init[-.].*)\s*$/i.test(name);
  };
  return withoutPasswords(
    text
      .split(/\r?\n/)
      .filter((line) => !isPrivate(line))
      .join('\n'),
  );
}

function withoutPasswords(text: string): string {
  return text.replace(/(https?:\/\/)[^\s/]*@/g, '$1');
}
