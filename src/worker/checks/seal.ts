import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';

/**
 * Remembers a folder's files, and returns a function that names one which has changed since. The time of a file's last
 * change is set by the kernel, so putting the old contents back does not hide it.
 */
export function seal(folder: string): () => string | undefined {
  const stamp = (path: string): string => {
    const stats = statSync(path, { throwIfNoEntry: false });
    return `${stats?.ino} ${stats?.ctimeMs}`;
  };
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  const files = entries.filter((entry) => !entry.isDirectory()).map((entry) => join(entry.parentPath, entry.name));
  const stamps = files.map(stamp);
  return () => {
    const changed = files.find((file, index) => stamp(file) !== stamps[index]);
    return changed && relative(folder, changed);
  };
}
