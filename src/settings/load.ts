import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import type { z } from 'zod';
import { SETTINGS_FILE } from '../protocol/layout.ts';
import { UserError } from '../system/errors.ts';
import { readIfThere } from '../system/files.ts';
import { settingsSchema, type Settings, type SettingsFile } from './schema.ts';

/** The project's `pawl.json`, if it has one, under the overrides that came from flags or from the library's caller. */
export function loadSettings(directory: string, overrides: SettingsFile = {}): Settings {
  const stored = readSettingsFile(join(directory, SETTINGS_FILE));
  validate(stored, (path) => `${SETTINGS_FILE}${path.length > 0 ? `: ${path.join('.')}` : ''}`);

  const given = Object.fromEntries(Object.entries(overrides).filter(([, value]) => value !== undefined));
  // A model and a provider belong to the agent that they were set for.
  const [chosen, before] = [given, { agent: 'claude', ...stored }].map(
    (one) => one.agentCommand ?? one.acpCommand ?? one.agent,
  );
  const unset = { agent: undefined, agentCommand: undefined, acpCommand: undefined, model: undefined };
  const isCommand = Boolean(given.agentCommand ?? given.acpCommand);
  const base =
    chosen && chosen !== before ? { ...stored, ...unset, provider: isCommand ? stored.provider : undefined } : stored;
  return validate({ ...base, ...given }, ([name]) => (name ? flagFor(String(name)) : 'The options'));
}

function readSettingsFile(path: string): SettingsFile {
  if (!existsSync(path)) return {};
  const text = readIfThere(path);
  if (!text.trim()) throw new UserError(`${SETTINGS_FILE} is empty.`, 'Restore it, or remove it to use the defaults.');
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true }) as SettingsFile;
  if (!errors[0]) return value;
  const line = text.slice(0, errors[0].offset).split('\n').length;
  throw new UserError(`${SETTINGS_FILE}:${line}: this is not valid JSON (${printParseErrorCode(errors[0].error)}).`);
}

function validate(value: unknown, place: (path: z.core.$ZodIssue['path']) => string): Settings {
  const { data, error } = settingsSchema.safeParse(value);
  if (data) return data;
  throw new UserError(error.issues.map((issue) => `${place(issue.path)}: ${issue.message}`).join('\n'));
}

function flagFor(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}
