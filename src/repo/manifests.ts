/**
 * Two features that each add a dependency conflict line by line in package.json and its lockfile, though they do not
 * conflict in meaning. Merging those as JSON saves a session. The gate still installs and tests the result.
 */
import { isDeepStrictEqual } from 'node:util';

const MANIFEST = /(^|\/)(package|package-lock|npm-shrinkwrap)\.json$/;
const SORTED_BY_NPM = /^(packages|(dev|peer|optional)?dependencies)$/i;
const ONLY_FOR = ['dev', 'optional', 'devOptional', 'peer'];
const CONFLICT = Symbol('conflict');

type Json = Record<string, unknown>;

/** The merged text, or nothing if the file is no npm manifest or both sides changed one value differently. */
export async function mergeManifest(
  path: string,
  readSides: () => Promise<(Buffer | undefined)[]>,
): Promise<string | undefined> {
  if (!MANIFEST.test(path)) return undefined;
  const [base = '{}', ours, theirs] = (await readSides()).map((side) => side && new TextDecoder().decode(side));
  if (ours === undefined || theirs === undefined) return undefined;
  try {
    const merged = mergeValues('', JSON.parse(base), JSON.parse(ours), JSON.parse(theirs));
    if (merged === CONFLICT) return undefined;
    const text = `${JSON.stringify(merged, null, /^[ \t]+/m.exec(ours)?.[0] ?? 2)}\n`;
    return ours.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
  } catch {
    return undefined;
  }
}

function mergeValues(name: string, base: unknown, ours: unknown, theirs: unknown): unknown {
  if (isDeepStrictEqual(ours, theirs) || isDeepStrictEqual(base, theirs)) return ours;
  if (isDeepStrictEqual(base, ours)) return theirs;
  if (!isObject(ours) || !isObject(theirs)) return CONFLICT;

  const keys = [...new Set([...Object.keys(ours), ...Object.keys(theirs)])];
  if (SORTED_BY_NPM.test(name)) keys.sort((a, b) => a.localeCompare(b, 'en'));
  // npm marks a package as needed only for development, say, if that holds for all who need it.
  const shared = (key: string): boolean =>
    base !== undefined || !('version' in ours) || !ONLY_FOR.includes(key) || (key in ours && key in theirs);
  const entries = keys
    .filter(shared)
    .map((key) => [key, mergeValues(key, isObject(base) ? base[key] : undefined, ours[key], theirs[key])]);
  return entries.some(([, value]) => value === CONFLICT) ? CONFLICT : Object.fromEntries(entries);
}

function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
