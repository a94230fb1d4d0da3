/** Puts a task's pieces together as edits to a tree. */
import { PLAN } from '../model/chores.ts';
import type { Work } from '../model/task/parts.ts';
import type { ResolvedTask } from '../model/task/resolve.ts';
import type { Project } from '../project/project.ts';
import { recordText, type ProofRecord } from '../project/proofs.ts';
import { BRIEF_FILE, proofFile } from '../protocol/layout.ts';
import type { Edit } from '../repo/commit.ts';
import { merge, type Merged } from '../repo/merge.ts';
import type { Repository } from '../repo/repository.ts';
import { holdsParagraphs } from '../system/text.ts';

/** The work's changes on top of `onto`. With none, there is no `tree`, and that of `onto` stands. */
export async function rebase(
  repository: Repository,
  work: Work | undefined,
  onto: string,
): Promise<Omit<Merged, 'tree'> & { tree?: string }> {
  return work && work.commit !== work.base
    ? merge(repository, work.base, work.commit, onto)
    : { edits: [], conflicts: [] };
}

export function recordEdits(records: ProofRecord[]): Edit[] {
  return records.map((record) => ({ path: proofFile(record.id), text: recordText(record) }));
}

/** A brief lands with its features. One that the project already has is added to, never replaced. */
export function briefEdits({ brief }: Project, { id, task: { request, isBrief } }: ResolvedTask): Edit[] {
  if ((id !== PLAN && !isBrief) || !request || (brief && holdsParagraphs(brief, request))) return [];
  return [{ path: BRIEF_FILE, text: brief ? `${brief.trimEnd()}\n\n${request}` : request }];
}
