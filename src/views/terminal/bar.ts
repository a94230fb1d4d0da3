import { dim, good } from './style.ts';

/** Full only when everything passes, and empty only when nothing does. Its two parts differ without colour too. */
export function bar(passing: number, total: number, width: number): string {
  const share = total > 0 ? Math.floor((passing / total) * width) : 0;
  const filled = Math.max(share, Math.min(passing, 1));
  return good('━'.repeat(filled)) + dim('─'.repeat(width - filled));
}
