/** The commands that an attached agent gives within its session. */
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { AttachedSession } from '../../api/attached/session.ts';
import { REPORT_KINDS } from '../../protocol/job.ts';
import { offerFolder } from '../../runners/local/offers.ts';
import { messageOf, UserError } from '../../system/errors.ts';
import { oneLine, plain } from '../../system/text.ts';
import type { Flags } from '../flags.ts';

/** Agents cut the middle out of a command's output that is much longer. */
const LONGEST_PRINTED = 28_000;

export async function promptCommand(session: string): Promise<void> {
  printPrompt(session, await new AttachedSession(session).prompt());
}

export function printPrompt(session: string, prompt: string): void {
  if (prompt.length <= LONGEST_PRINTED) return console.log(plain(prompt));
  const file = join(offerFolder(session, process.env), 'prompt.md');
  writeFileSync(file, plain(prompt));
  console.log(`Your prompt is too long to print. Read all of this file, and do what it says:\n${file}`);
}

export async function execCommand(session: string, command: string[]): Promise<void> {
  const { stdin } = process;
  const { status, notes } = await new AttachedSession(session).exec(command, {
    cwd: process.cwd(),
    stdin: stdin.isTTY ? undefined : stdin,
    onOutput: (name, bytes) =>
      new Promise<void>((resolve) => {
        const stream = process[name];
        // A reader that has left ends the command, as it would in a shell.
        stream.write(stream.isTTY ? plain(String(bytes)) : bytes, (error) => (error ? process.exit(141) : resolve()));
      }),
  });
  stdin.destroy();
  if (notes) console.error(plain(notes));
  process.exitCode = status;
}

export async function toolCommand(
  session: string,
  name: string | undefined,
  input: string,
  { json }: Flags,
): Promise<void> {
  const attached = new AttachedSession(session);
  if (!name) return console.log(plain(await attached.tools()));
  const given = parseInput(input === '-' ? await readText(process.stdin) : input);
  const { text, status, notes, images = [] } = await attached.tool(name, given);
  const pictures = images.map(({ mimeType, data }) => {
    const kind = mimeType === 'image/png' ? 'png' : 'jpg';
    const file = join(offerFolder(session, process.env), `${randomBytes(3).toString('hex')}.${kind}`);
    writeFileSync(file, data, 'base64');
    return file;
  });
  if (json) console.log(JSON.stringify({ text, pictures, failed: status !== 0 }));
  else console.log([plain(text), ...pictures.map((file) => `Picture: ${file}`)].join('\n'));
  if (notes) console.error(plain(notes));
  process.exitCode = status;
}

export async function doneCommand(
  session: string,
  [word, ...words]: string[],
  { json, giveBack }: Flags & { giveBack?: boolean },
): Promise<void> {
  const kind = REPORT_KINDS.find((known) => known === word);
  if (word !== undefined && giveBack) throw new UserError('A session that is given back takes no report.');
  if (word !== undefined && (!kind || words.length === 0))
    throw new UserError(
      `A report is a kind (${REPORT_KINDS.join(', ')}) and a text, and "${oneLine(word, 40)}" is not.`,
      `The session goes on. If there is nothing to report, type: pawl done ${session}`,
    );
  const attached = new AttachedSession(session);
  await (giveBack ? attached.giveBack() : attached.done(kind && { kind, text: words.join(' ') }));
  console.log(
    json ? JSON.stringify({ session, ended: true }) : `${session} has ended. Change nothing more in its workspace.`,
  );
}

function parseInput(text: string): Record<string, unknown> {
  try {
    const input: unknown = JSON.parse(text);
    if (input?.constructor === Object) return input as Record<string, unknown>;
    throw new Error('It is another value.');
  } catch (error) {
    throw new UserError(`A tool's input must be a JSON object. ${messageOf(error)}`);
  }
}
