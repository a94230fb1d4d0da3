/** The sessions that attached agents may reach. Whoever can read an offer can take it, and only the person can. */
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Offer } from '../../protocol/attached.ts';
import { readIfThere, remove } from '../../system/files.ts';
import { parseJson } from '../../system/json-lines.ts';
import { cacheFolder } from './workspaces.ts';

const OFFER_FILE = 'offer.json';

/** Holds the offer, and the pictures that its tools return. A command finds it from any folder. */
export function offerFolder(session: string, env: NodeJS.ProcessEnv): string {
  return join(cacheFolder(env), 'sessions', session);
}

export function saveOffer(offer: Offer, env: NodeJS.ProcessEnv): void {
  const folder = offerFolder(offer.session, env);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(join(folder, OFFER_FILE), JSON.stringify(offer), { mode: 0o600 });
  // A killed run leaves its offers behind.
  for (const session of readdirSync(offerFolder('', env))) {
    const other = readOffer(session, env);
    if (other && !existsSync(other.socket)) remove(offerFolder(session, env));
  }
}

export function readOffer(session: string, env: NodeJS.ProcessEnv): Offer | undefined {
  if (!/^[\w-]{1,40}$/.test(session)) return undefined;
  return parseJson<Offer>(readIfThere(join(offerFolder(session, env), OFFER_FILE)));
}
