import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const file = join(process.env.DATA_DIR, 'nightstand.json');
const tables = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};

/** The live array of rows. Change it in place, then call `save()`. */
export function table(name) {
  return (tables[name] ??= []);
}

export function save() {
  mkdirSync(process.env.DATA_DIR, { recursive: true });
  // A rename is atomic, so a crash cannot leave half a file.
  writeFileSync(`${file}.new`, JSON.stringify(tables, null, 2), { mode: 0o600 });
  renameSync(`${file}.new`, file);
}
