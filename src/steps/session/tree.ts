import { basename } from 'node:path';
import type { EventBody, SessionStart } from '../../model/events.ts';
import type { LeftOut } from '../../protocol/left-out.ts';
import { writeCommit, type Edit, type NewCommit } from '../../repo/commit.ts';
import { asStored, ATTRIBUTES_FILE } from '../../repo/conversions.ts';
import { leftOutIn, messageWith } from '../../repo/left-out.ts';
import type { Change, Repository } from '../../repo/repository.ts';

/** Ends the subject of an attempt that has been converted. Doing so again after a kill would encrypt a file twice. */
const CONVERTED = ', as git stores it';

export interface SessionTree {
  /** The attempt's commit. It also holds some of what is left out, so that a later session can fetch it. */
  saved: string;
  /** A commit like it, without what is left out. */
  taken: string;
  leftOut: LeftOut[];
  /** It differs from the tree that the session was given. */
  changed: boolean;
}

/** What a session's tree comes to. */
export interface Conclusion {
  events: EventBody[];
  /** Changes that its role may not make. */
  dropped?: LeftOut[];
}

/** The tree that a session left, with each file as the person's own `git add` would store it. */
export async function sessionTree(project: Repository, session: SessionStart): Promise<SessionTree> {
  const repository = project.whole;
  const { commit: start, ref } = session;
  let saved = (await repository.resolve(ref)) ?? start;
  if (saved === start) return { saved, taken: saved, leftOut: [], changed: false };
  const [message, changes] = await Promise.all([repository.messageOf(saved), repository.changes(start, saved)]);
  const [subject = ''] = message.split('\n');
  const leftOut = leftOutIn(message);
  const undoing = (list: LeftOut[]): Edit[] =>
    changes.flatMap(({ path, before }) => (list.some((one) => one.path === path) ? { path, blob: before } : []));
  const amend = async (commit: Omit<NewCommit, 'parents'>): Promise<string> =>
    writeCommit(repository, { ...commit, parents: [start], tree: await repository.treeOf(saved) });

  if (!subject.endsWith(CONVERTED)) {
    const overruled = await changesToFilters(repository, changes);
    const attributes = overruled.length > 0 ? await amend({ message: subject, edits: undoing(overruled) }) : saved;
    const rest = changes.filter(({ path }) => !overruled.some((one) => one.path === path));
    const { converted, refused } = await asStored(repository, start, attributes, rest);
    leftOut.push(...overruled, ...refused);
    // No ref may lead to the plain text of a file that the person encrypts.
    const edits = [
      ...Array.from(converted, ([path, blob]) => ({ path, blob })),
      ...undoing([...overruled, ...refused]),
    ];
    if (edits.length > 0) saved = await amend({ message: messageWith(subject + CONVERTED, leftOut), edits, ref });
  }
  const edits = undoing(leftOut);
  return {
    saved,
    taken: edits.length > 0 ? await amend({ message: subject, edits }) : saved,
    leftOut: leftOut.map((one) => ({ ...one, path: project.fromRoot(one.path) })),
    changed: changes.length > 0,
  };
}

/** A session may choose line ends, but not which files the person's filters see. */
async function changesToFilters(repository: Repository, changes: Change[]): Promise<LeftOut[]> {
  const overruled: LeftOut[] = [];
  for (const { path, before, after } of changes.filter((change) => basename(change.path) === ATTRIBUTES_FILE)) {
    const [was, is] = await Promise.all(
      [before, after].map(async (blob) => filterRulesIn(blob ? String((await repository.read([blob.id]))[0]) : '')),
    );
    if (was !== is) overruled.push({ path, why: 'only the person can say which files go through a git filter' });
  }
  return overruled;
}

function filterRulesIn(attributes: string): string {
  const lines = attributes.split(/\r?\n/).filter((line) => !/^\s*(#|$)/.test(line));
  // Through a macro, any line can set a filter.
  return (/^\[attr\].*filter/m.test(attributes) ? lines : lines.filter((line) => /\s[-!]?filter\b/.test(line))).join(
    '\n',
  );
}
