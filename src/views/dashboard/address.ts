/** A project's dashboard keeps its address from one start to the next, so that bookmarks and open tabs go on working. */
import { createHmac, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

const KEY_BYTES = 32;

/** Below the ports that systems hand out at random. */
const PORTS = { first: 20_000, count: 10_000 };

export function addressOf(directory: string): { token: string; usualPort: number } {
  const digest = createHmac('sha256', personalKey()).update(directory).digest();
  return { token: digest.toString('hex', 0, 20), usualPort: PORTS.first + (digest.readUInt16BE(20) % PORTS.count) };
}

/** In the home folder, which no sandbox can see. Where it cannot be kept, an address lasts as long as its server. */
function personalKey(): Buffer {
  const file = join(homedir(), '.local/state/pawl/dashboard-key');
  const fresh = randomBytes(KEY_BYTES);
  try {
    mkdirSync(dirname(file), { recursive: true });
    if (!existsSync(file)) writeFileSync(file, fresh, { mode: 0o600, flag: 'wx' });
    const kept = readFileSync(file);
    return kept.length === KEY_BYTES ? kept : fresh;
  } catch {
    return fresh;
  }
}
