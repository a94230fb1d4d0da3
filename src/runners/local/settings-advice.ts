/** `init.sh` may work by hand and fail in a job. This names what it had by hand, and the setting that hands that over. */
import { homedir } from 'node:os';
import { basename } from 'node:path';
import { DEBRIS } from '../../protocol/file-kinds.ts';
import { INIT_FILE } from '../../protocol/layout.ts';
import type { Repository } from '../../repo/repository.ts';
import { outputIn } from '../../repo/screening.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { expandHome } from '../../sandbox/visibility.ts';
import type { Settings } from '../../settings/schema.ts';
import { fromRoot, isInside, realPathOf, toRoot } from '../../system/files.ts';
import { listed, oneLine, wordsOf } from '../../system/text.ts';
import { cacheFolder } from './workspaces.ts';

const MOST_NAMED = 5;
const REFUSED = /refused|can't reach|could(n't| not) connect|failed to connect|PGSQL/i;
const LOOPBACK_PORT = /(?:localhost|127\.0\.0\.1|::1|PGSQL)\W{1,4}(?:\([^)]*\), )?(?:port )?(\d{2,5})\b/g;
/** Every job has these in some form, or is better off without them. */
const NEVER_MISSED =
  /^(PWD|OLDPWD|SHLVL|PORT|APP_URL|DATA_DIR|TMPDIR|NODE|NODE_OPTIONS|INIT_CWD|COLOR|EDITOR|\w*_PROXY|PAWL_\w*)$/;

export interface Failure {
  repository: Repository;
  sandbox: Sandbox;
  settings: Settings;
  env: NodeJS.ProcessEnv;
  commit: string;
  folder: string;
  /** When the job began, what it printed, and the names of the variables that it had. */
  since: number;
  output: string;
  variables: string[];
  emptySubmodules: string[];
}

export async function adviceFor(failure: Failure): Promise<string[]> {
  const { repository, sandbox, settings, env, folder, output } = failure;
  const [script = ''] = (await repository.whole.read([`${failure.commit}:${toRoot(folder, INIT_FILE)}`])).map((blob) =>
    blob?.toString(),
  );
  const words = [...new Set(wordsOf(`${script}\n${output}`).map((word) => word.replace(/[:.]$/, '')))];
  const isMentioned = (path: string): boolean => words.some((word) => `/${word}/`.includes(`/${path}/`));

  const loose = await repository.git.fields([
    'ls-files',
    '-z',
    '--others',
    '--directory',
    ...DEBRIS.flatMap((name) => ['-x', name]),
  ]);
  const files = loose
    .filter((path) => !(path.endsWith('/') && outputIn(repository.root, path)))
    .map((path) => fromRoot(folder, path.replace(/\/$/, '')))
    .filter((path) => isMentioned(path) || basename(path).startsWith('.env'))
    .filter((path) => !settings.copy.some((other) => isInside(path, other)));
  const variables = Object.keys(env).filter(
    (name) =>
      /^[A-Z][A-Z\d_]{3,}$/.test(name) &&
      !NEVER_MISSED.test(name) &&
      ![...failure.variables, ...settings.env].includes(name) &&
      new RegExp(`\\b${name}\\b`).test(output + (script.match(/\$\{?\w+/g) ?? []).join(' ')),
  );
  const refusals = output
    .split('\n')
    .filter((line) => REFUSED.test(line))
    .join('\n');
  const ports = [...new Set(Array.from(refusals.matchAll(LOOPBACK_PORT), ([, port]) => Number(port)))].filter(
    (port) => !sandbox.sharesLoopback && !settings.services.includes(port),
  );
  const paths = words.filter((word) => {
    const path = /^[/~$]/.test(word) && realPathOf(expandHome(word, env.HOME ?? homedir()));
    const isOwn =
      path &&
      [cacheFolder(env), sandbox.folder, repository.root].some((own) => isInside(path, own) || isInside(own, path));
    return path && !isOwn && !sandbox.shows(path);
  });

  const lack = (setting: string, what: string, items: (string | number)[]): string[] => {
    const shown = items.slice(0, MOST_NAMED).map((item) => (typeof item === 'string' ? oneLine(item) : item));
    return shown.length > 0 ? [`${what}. In pawl.json, add: "${setting}": ${JSON.stringify(shown)}`] : [];
  };
  const { emptySubmodules } = failure;
  return [
    ...lack('allowHosts', 'The sandbox denied a host', sandbox.network.deniedSince(failure.since)),
    ...lack('copy', 'A job lacks the files that are in no commit', files),
    ...lack('env', "A job lacks the person's variables", variables),
    ...lack('services', "The sandbox cannot reach this machine's ports", ports),
    ...lack('allowRead', 'The sandbox hides paths outside the project', paths),
    ...(emptySubmodules.length > 0
      ? [
          `The submodule ${listed(emptySubmodules)} is not checked out at its commit in ${repository.root}. There, type: git submodule update --init --recursive`,
        ]
      : []),
  ];
}
