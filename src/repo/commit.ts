import type { Blob, Repository } from './repository.ts';

/** Sets a path to a stored blob or to new text. With neither, removes it. */
export interface Edit {
  path: string;
  blob?: Blob;
  text?: string;
}

export interface NewCommit {
  message: string;
  parents: string[];
  /** The tree to start from. The default is the first parent's, or an empty one. */
  tree?: string;
  edits?: Edit[];
  /** Keeps the commit from being collected. */
  ref?: string;
}

const UNNAMED = 'refs/pawl/unnamed';

/**
 * Writes a commit with one call to git and no index, so the cost does not grow with the project and nothing of the
 * person's is touched.
 */
export async function writeCommit(repository: Repository, commit: NewCommit): Promise<string> {
  const { message, parents, tree, ref } = commit;
  const edits = (commit.edits ?? []).map((edit) => ({ ...edit, path: repository.toRoot(edit.path) }));
  const stream = [
    `commit ${ref ?? UNNAMED}`,
    'mark :1',
    `committer ${await repository.identity()} now`,
    data(`${message.trimEnd()}\n`),
    ...parents.map((parent, index) => `${index === 0 ? 'from' : 'merge'} ${parent}`),
    ...(tree ? [`M 040000 ${tree} ""`] : []),
    // Removals go first, since a file may take the place of a folder.
    ...edits.filter((edit) => !edit.blob && edit.text === undefined).map((edit) => `D ${quoted(edit.path)}`),
    ...edits.flatMap(({ path, blob, text }) => {
      if (text !== undefined) return [`M 100644 inline ${quoted(path)}`, data(text)];
      return blob ? [`M ${blob.mode} ${blob.id} ${quoted(path)}`] : [];
    }),
    '',
    'get-mark :1',
    ...(ref ? [] : [`reset ${UNNAMED}`]),
    'done\n',
  ];
  return repository.git.text(['fast-import', '--quiet', '--force', '--done', '--date-format=now'], {
    input: stream.join('\n'),
  });
}

function data(text: string): string {
  return `data ${Buffer.byteLength(text)}\n${text}`;
}

function quoted(path: string): string {
  return `"${path.replace(/["\\\n]/g, (character) => (character === '\n' ? '\\n' : `\\${character}`))}"`;
}
