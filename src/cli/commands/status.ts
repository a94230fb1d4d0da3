import { status } from '../../status/read.ts';
import type { Flags } from '../flags.ts';

export async function statusCommand({ json, ...options }: Flags): Promise<void> {
  console.log(JSON.stringify(await status(options), null, json ? 0 : 2));
}
