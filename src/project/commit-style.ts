/** How a repository words its commits, so that Pawl's pass its rules and read like the others. */
import type { Repository } from '../repo/repository.ts';
import type { Settings } from '../settings/schema.ts';
import { head, oneLine } from '../system/text.ts';

const CONVENTIONAL = /^[a-z]+(\([^)]*\))?!?: \S/;
const LOOKED_AT = 50;
const ENOUGH_COMMITS = 5;
/** The stricter of commitlint's two presets allows this much. */
const LONGEST_LINE = 72;
const LINT_SETTINGS = ['', '.json', '.yaml', '.yml', '.js', '.cjs', '.mjs', '.ts', '.cts', '.mts'].flatMap((ending) => [
  `.commitlintrc${ending}`,
  `commitlint.config${ending}`,
]);

export interface CommitStyle {
  /** `conventional` is what commitlint asks for, and `plain` is a sentence. */
  kind: 'default' | 'conventional' | 'plain';
  template?: string;
  signOff?: string;
}

export interface Message {
  /** Nothing for a merge. */
  type?: string;
  /** A feature's. */
  id?: string;
  title: string;
  body?: string;
  trailers: string;
}

export async function commitStyleOf(repository: Repository, commit: string, settings: Settings): Promise<CommitStyle> {
  const log = [
    'log',
    '-z',
    `-${LOOKED_AT}`,
    '--no-merges',
    '--no-show-signature',
    '--invert-grep',
    '--grep=^Pawl-Task: ',
  ];
  const [subjects, [manifest, ...lint], identity] = await Promise.all([
    repository.git.fields([...log, '--format=%s', commit]),
    repository.whole.read(['package.json', ...LINT_SETTINGS].map((path) => `${commit}:${path}`)),
    repository.identity(),
  ]);
  const share = subjects.filter((subject) => CONVENTIONAL.test(subject)).length / subjects.length;
  const isLinted = lint.some(Boolean) || Boolean(manifest?.includes('commitlint'));
  const usual = subjects.length < ENOUGH_COMMITS ? 'default' : share >= 0.5 ? 'conventional' : 'plain';
  return {
    kind: isLinted ? 'conventional' : usual,
    template: settings.commitSubject,
    signOff: settings.signOff ? identity : undefined,
  };
}

export function messageIn(style: CommitStyle, message: Message): string {
  const { body, trailers } = message;
  const wrapped = body
    ?.replace(new RegExp(`(.{1,${LONGEST_LINE}})(?: +|$)|(.{${LONGEST_LINE}})`, 'gm'), '$1$2\n')
    .replace(/\n+/g, '\n');
  const signOff = style.signOff ? `\nSigned-off-by: ${style.signOff}` : '';
  return [subjectIn(style, message), wrapped?.trim(), trailers + signOff].filter(Boolean).join('\n\n');
}

export function subjectIn({ kind, template }: CommitStyle, message: Omit<Message, 'trailers'>): string {
  const { type = 'chore', id } = message;
  // A bug report's title often has its type in front already.
  const title = oneLine(message.title, 100).replace(/^(feat(ure)?|fix|bug|chore): +(?=.)/i, '');
  const lower = title.replace(/^\p{Lu}+/u, (start) => start.toLowerCase());
  if (template) {
    const values: Record<string, string> = { type, id: id ?? 'pawl', title };
    return template.replace(/\{(type|id|title)\}/g, (_, name: string) => values[name]!);
  }
  // Scopes are a repository's own list, which an id is not on.
  if (kind === 'conventional') return head(`${type}: ${lower.replace(/\.+$/, '')}`, LONGEST_LINE);
  if (kind === 'plain' || !message.type) return title;
  return id ? `${type}(${id}): ${title}` : `${type}: ${lower}`;
}
