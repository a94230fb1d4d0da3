/** The `NAME=value` lines of a file such as .env, as text that can be swapped and put back. Pure. */
import { parseEnv } from 'node:util';

const DEFINITION = /^(?:\xEF\xBB\xBF)?[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=[ \t]*(?:"[^"]*"|'[^']*'|[^\r\n]*)/gm;

/** By name, the text that defines it. */
export function definitionsIn(text: string): Map<string, string> {
  return new Map(Array.from(text.includes('\0') ? [] : text.matchAll(DEFINITION), ([whole, name]) => [name!, whole]));
}

export function valueIn(definition: string): string {
  return Object.values(parseEnv(`NAME${definition.slice(definition.indexOf('='))}`) as Record<string, string>)[0] ?? '';
}

export function withValue(definition: string, value: string): string {
  const quote = /^[\w.,:/@+=%-]*$/.test(value) ? '' : value.includes("'") ? '"' : "'";
  return `${definition.slice(0, definition.indexOf('='))}=${quote}${value}${quote}`;
}

export function withDefinitions(text: string, definitions: Map<string, string>): string {
  return text.replace(DEFINITION, (whole, name: string) => definitions.get(name) ?? whole);
}
