import { createReadStream, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { PLAN } from '../model/chores.ts';
import type { State } from '../model/state.ts';
import { planFilesOf } from '../project/load.ts';
import type { Project } from '../project/project.ts';
import { BRIEF_FILE, LARGEST_BRIEF } from '../protocol/layout.ts';
import { holdsWords } from '../steps/candidate.ts';
import { messageOf, UserError } from '../system/errors.ts';
import type { RunOptions } from './options.ts';
import type { ProjectFolder } from './project-folder.ts';

/** The brief that was given, or else the folder's own. */
export async function readBrief(
  { directory, settings }: ProjectFolder,
  { brief, briefFile }: RunOptions,
): Promise<string | undefined> {
  if (brief !== undefined && briefFile !== undefined)
    throw new UserError('There are two briefs.', 'Give the text or --brief FILE, not both.');
  const own = join(directory, BRIEF_FILE);
  const isGiven = brief !== undefined || briefFile !== undefined;
  const file = isGiven ? briefFile : existsSync(own) ? own : undefined;
  const bytes = file === undefined ? Buffer.from(brief ? `${brief.trim()}\n` : '') : await readStart(file);
  const where = file ? ` in ${file}` : '';

  if (bytes.length > LARGEST_BRIEF) {
    if (!isGiven && planFilesOf(settings).some((plan) => existsSync(join(directory, plan)))) return undefined;
    throw new UserError(
      `The brief${where} is larger than the limit of ${LARGEST_BRIEF / 1000} KB, and would leave a session no room to work.`,
      'Commit the bulk of it as files of the project, and name those in a shorter brief.',
    );
  }
  const text = bytes.toString();
  if (file && /[\0\uFFFD]/.test(text))
    throw new UserError(`${file} is not UTF-8 text.`, 'Save it as plain text in UTF-8.');
  if (text.trim() || !isGiven) return text.trim() ? text : undefined;
  throw new UserError(`The brief${where} is empty.`, 'Say what to build, as in: pawl run "a recipe box with search"');
}

/** One byte more than a brief may have. */
function readStart(file: string): Promise<Buffer> {
  return buffer(createReadStream(file, { end: LARGEST_BRIEF })).catch((error: unknown) => {
    throw new UserError(`The brief cannot be read: ${messageOf(error)}`, 'Check the path after --brief.');
  });
}

/** A project without a plan needs a brief, given now or in an earlier run. */
export function requireBrief({ directory }: ProjectFolder, brief?: string, project?: Project, state?: State): void {
  if (project?.plan || (!brief && state?.tasks.has(PLAN))) return;
  if (!brief) {
    throw new UserError(
      `There is no plan in ${directory}, and no brief to make one from.`,
      `Type: pawl run "what to build"\nOr give --brief FILE, or write ${BRIEF_FILE} there.`,
    );
  }
  // The first landing writes the brief to the folder, and must not be refused after the plan has been paid for.
  const file = join(directory, BRIEF_FILE);
  const onDisk = existsSync(file) ? readFileSync(file, 'utf8') : undefined;
  if (onDisk === undefined || (project?.brief === undefined ? onDisk === brief : holdsWords(project.brief, onDisk)))
    return;
  throw new UserError(
    `${file} holds another brief, which is not committed.`,
    'Run again without a brief to use that one, or commit or remove the file.',
  );
}
