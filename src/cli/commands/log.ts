import type { Flags } from '../flags.ts';

export async function logCommand(_id: string | undefined, _flags: Flags): Promise<void> {}
