import { listOf, type Git } from './git.ts';

export interface GitObject {
  id: string;
  type: string;
  contents: Buffer;
}

/** Nothing for a name that leads nowhere. */
export async function readObjects(git: Git, names: string[]): Promise<(GitObject | undefined)[]> {
  let bytes = await git.bytes(['cat-file', '--batch', '-z', '--follow-symlinks'], listOf(names));
  return names.map((name) => {
    const start = bytes.indexOf('\n') + 1;
    const [, id, type, size] = /^(?:([\da-f]+) )?(\w+) (\d+)\n/.exec(bytes.toString('latin1', 0, start)) ?? [];
    // With no size this is `NAME missing`, and the name may hold line breaks of its own.
    const end = size ? start + Number(size) : bytes.indexOf('\n', Buffer.byteLength(name));
    const contents = bytes.subarray(start, end);
    bytes = bytes.subarray(end + 1);
    // With no id, it is a link that leads out of the repository, in a circle or to nothing.
    return id ? { id, type: type!, contents } : undefined;
  });
}
