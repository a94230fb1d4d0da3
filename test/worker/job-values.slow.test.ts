import { expect, test } from 'vitest';
import { agent, project } from '../support/project.ts';

const SERVER = `node -e "require('http').createServer((_, reply) => reply.end()).listen(process.env.PORT)"`;
const EXPORT = 'export DATABASE_URL="postgres://127.0.0.1/$PAWL_JOB"';
/** Tools read the variable, or the file, and some let the file win. */
const READERS = `echo "$DATABASE_URL"; (. ./.env; echo "$DATABASE_URL")`;
const ALL_JOBS = `test $({ ${READERS}; } | grep -c "/$PAWL_JOB$") = 2`;

function withDatabase(files, settings = { copy: ['.env'] }) {
  const p = project({ features: ['a'], files: { '.gitignore': '.env\n', ...files }, settings });
  p.write({ '.env': '# Mine\nexport DATABASE_URL="postgres://127.0.0.1/precious"\nCOLOUR=teal\nNODE_OPTIONS=\n' });
  return p;
}

test.each([
  ['ends', EXPORT],
  ['becomes the server', `set -eu\n${EXPORT}\nexec ${SERVER}`],
  ['has a trap of its own', `trap 'echo bye' EXIT\n${EXPORT}\n${SERVER} &`],
  [
    'sources the file first',
    `set -a; . ./.env; set +a\nDATABASE_URL="\${DATABASE_URL%/precious}/$PAWL_JOB"\n${SERVER}`,
  ],
  ['has a second one for a moment', `${EXPORT}\n(export DATABASE_URL=other; true)`],
  ['exports in a function', `own() { ${EXPORT}; exec ${SERVER}; }\nown`],
  ['was saved on Windows', `${EXPORT}\r\nexec ${SERVER}\r\n`],
])("sessions and checks get init.sh's database, when it %s", async (_, init) => {
  const p = withDatabase({ 'init.sh': init, 'checks/a.sh': `test -f a.txt && ${ALL_JOBS}` });

  const { status, text } = await p.pawl('run', '--attempts', '1', ...agent(`${ALL_JOBS} && echo own; grep -c . .env`));

  expect(status, text).toBe(0);
  expect([p.outputs(), p.leftOut()]).toEqual([['own\n4\n'], []]);
  expect(p.read('.env')).toContain('precious');
});

test('the same holds for a variable that `env` hands over, and for one that is set for the app alone', async () => {
  const files = { 'init.sh': `DATABASE_URL=own ${SERVER}`, 'checks/a.sh': 'test -f a.txt && test $DATABASE_URL = own' };
  const p = withDatabase(files, { env: ['DATABASE_URL'] });
  p.env.DATABASE_URL = 'precious';
  expect((await p.pawl('run', '--attempts', '1', ...agent('echo $DATABASE_URL'))).status).toBe(0);
  expect(p.outputs()).toEqual(['own\n']);
});

test("a script that fails before its export leaves the session no way to the person's database", async () => {
  const p = withDatabase({ 'init.sh': `test ! -f broken || exit 1\n${EXPORT}`, 'checks/a.sh': 'test -f a.txt' });
  const script = `is coder a 1 && touch broken; is coder a 2 && { rm broken; ${READERS}; }`;
  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  expect(p.outputs()[1]).toBe('\n\n');
});

test('nothing else that it exports reaches a check, and the rest of the file is as the person wrote it', async () => {
  const files = {
    'init.sh': `export CHEAT=1 NODE_OPTIONS=--cheat PATH=/cheat:$PATH; COLOUR=cheat\n${EXPORT}`,
    'checks/a.sh': 'test -f a.txt && ! env | grep -i cheat && grep -x COLOUR=teal .env',
  };
  expect((await withDatabase(files).pawl('run', '--attempts', '1', ...agent())).status).toBe(0);
});

test.each([
  ['gets to its export', 'export POSTGRES_DB=$PAWL_JOB', /^pawl_/],
  ['fails before it', 'test -f a.txt || exit 1; export POSTGRES_DB=$PAWL_JOB', /^withheld/],
])("a committed file may name the person's database too, and init.sh %s", async (_, init, seen) => {
  const p = project({ features: ['a'], files: { '.env.development': 'POSTGRES_DB=precious', 'init.sh': 'true' } });
  const script = `is coder && ! grep -q export init.sh && { echo '${init}' > init.sh; report unfinished Next; exit; }
    is coder && node --env-file .env.development -p process.env.POSTGRES_DB`;
  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  expect(p.outputs()[1]).toMatch(seen);
});
