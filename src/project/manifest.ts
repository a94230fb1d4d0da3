import { parseJson } from '../system/json-lines.ts';

export type Manifest = Record<string, unknown> & { scripts?: Record<string, string> };

/** A package.json. One that cannot be read has nothing in it. */
export function manifestOf(text: string): Manifest {
  return parseJson<Manifest>(text) ?? {};
}

export function scriptsIn(manifest?: Buffer): Record<string, string> {
  return manifestOf(new TextDecoder().decode(manifest)).scripts ?? {};
}
