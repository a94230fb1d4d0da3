import { stripVTControlCharacters } from 'node:util';

/** Text from users, agents and apps, made safe for a terminal: no escape sequences, controls or direction overrides. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');
}

export function oneLine(text: string, length = 200): string {
  return head(plain(text).replace(/\s+/g, ' ').trim(), length);
}

export function head(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/\p{Surrogate}$/u, '')}…`;
}

export function tail(text: string, length: number): string {
  return text.length <= length ? text : `…${text.slice(1 - length).replace(/^\p{Surrogate}/u, '')}`;
}

/** A message's first line, and the last of the output under it, which is where a program usually says what is wrong. */
export function gistOf(message: string): string {
  const [first = '', ...rest] = message.trim().split('\n');
  return oneLine(`${first} ${rest.at(-1) ?? ''}`);
}

/** Keeps both ends, since a failure's cause can be at either. */
export function excerpt(text: string, length: number): string {
  return text.length <= length ? text : `${head(text, length >> 1)}\n${tail(text, (length >> 1) - 1)}`;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function listed(items: readonly string[], most = 5): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}

export function dollars(usd: number): string {
  return `$${usd.toFixed(2)}`;
}

/** `unknown` says that some of it has no known price. */
export function costText(usd: number, unknown = false): string {
  const known = usd > 0 && usd < 0.005 ? '<$0.01' : dollars(usd);
  return unknown ? (usd > 0 ? `${known} + unknown` : 'unknown') : known;
}

/** After a blank line, and with the line ends that the text has. */
export function appendSection(text: string, section: string): string {
  const added = (text === '' ? '' : text.endsWith('\n') ? '\n' : '\n\n') + section;
  return text + (text.includes('\r\n') ? added.replaceAll('\n', '\r\n') : added);
}

/** One argument of a command, safe to paste into a shell. */
export function shellWord(text: string): string {
  return /^[\w.,:/@+=-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** Whatever in a command or a script could be a name: each word, and each quoted text as a whole. */
export function wordsOf(command: string): string[] {
  const quoted = Array.from(
    command.matchAll(/"([^"\n]*\s[^"\n]*)"|'([^'\n]*\s[^'\n]*)'/g),
    (match) => match[1] ?? match[2]!,
  );
  const words = command.match(/(\\ |[^\s"'`;|&<>()=,\\])+/g) ?? [];
  return [...words.map((word) => word.replaceAll('\\ ', ' ')), ...quoted];
}

/** Whether the paragraphs of `part` are a run of those of `whole`, however either was saved or wrapped. */
export function holdsParagraphs(whole: string, part: string): boolean {
  const paragraphs = (text: string): string[] => text.split(/\n\s*\n/).map((one) => one.replace(/\s+/g, ' ').trim());
  const [all, some] = [whole, part].map((text) => `\n${paragraphs(text).filter(Boolean).join('\n')}\n`);
  return all!.includes(some!) || some === '\n\n';
}
