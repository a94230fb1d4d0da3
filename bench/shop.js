// A Vite, React, Express and SQLite app of any size. Each feature is a route, a page and a browser check.
import { random } from './graph.js';
import { withProject } from './measure.js';
import { commitLockfile, NPM_CI } from './registry.js';

const MANIFEST = {
  private: true,
  type: 'module',
  dependencies: { express: '5', libsql: '0.5', react: '19', 'react-dom': '19', vite: '8' },
};

const SERVER = `import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import express from 'express';
import Database from 'libsql';

const [app, db] = [express().use(express.json()), new Database(process.env.DATA_DIR + '/shop.db')];
const server = createServer(app);
for (const file of readdirSync('routes')) (await import('./routes/' + file)).default(app, db);
if (process.argv[2] === 'built') app.use(express.static('dist')).get('/{*page}', (_, reply) => reply.sendFile('index.html', { root: 'dist' }));
else app.use((await (await import('vite')).createServer({ server: { middlewareMode: true, hmr: { server } } })).middlewares);
server.listen(process.env.PORT);`;

const MAIN = `import { lazy, Suspense } from 'react';
import { createRoot } from 'react-dom/client';

const load = import.meta.glob('./pages/*.jsx')['./pages' + location.pathname + '.jsx'];
const Page = load ? lazy(load) : () => <h1>Not found</h1>;
createRoot(document.getElementById('root')).render(<Suspense><Page /></Suspense>);`;

export function codeOf(id) {
  return {
    [`routes/${id}.js`]: `export default (app, db) => {
  db.exec('create table if not exists ${id} (name text)');
  const all = () => db.prepare('select name from ${id}').all();
  app.get('/api/${id}', (_, reply) => reply.json(all()));
  app.post('/api/${id}', ({ body }, reply) => (db.prepare('insert into ${id} values (?)').run(body.name), reply.json(all())));
};`,
    [`src/pages/${id}.jsx`]: `import { useEffect, useState } from 'react';

export default function Page() {
  const [rows, setRows] = useState();
  const call = (options) => fetch('/api/${id}', options).then((reply) => reply.json()).then(setRows);
  const add = (form) => call({ method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(Object.fromEntries(form)) });
  useEffect(() => void call(), []);
  return rows && <form action={add}><label>Name <input name="name" /></label><button>Add</button><ul>{rows.map(({ name }) => <li key={name}>{name}</li>)}</ul></form>;
}`,
  };
}

export function specOf(id, rows = 1) {
  return `import { expect, test } from '@playwright/test';
test('rows are kept', async ({ page }) => {
  await page.goto('/${id}');
  await expect(page.getByLabel('Name')).toBeVisible();
  const names = Array.from({ length: ${rows} }, () => crypto.randomUUID());
  for (const name of names) {
    await page.getByLabel('Name').fill(name);
    await page.getByRole('button', { name: 'Add' }).click();
    await expect(page.getByText(name)).toBeVisible();
  }
  await page.reload();
  await expect(page.getByText(names[0])).toBeVisible();
});`;
}

/** `size` features are done, with checks of one to three steps. `more` are still to be built. */
export function withShop({ size, seed = 101, built = false, more = [] }, use) {
  const next = random(seed);
  const ids = Array.from({ length: size }, (_, index) => `f${index}`);
  const init = `set -e
${NPM_CI}
${built ? 'node_modules/.bin/vite build\nexec node server.js built' : 'exec node server.js'}`;
  const files = Object.assign(
    {
      '.gitignore': 'node_modules\ndist\n',
      'package.json': JSON.stringify(MANIFEST),
      'index.html': '<div id="root"></div><script type="module" src="/src/main.jsx"></script>',
      'src/main.jsx': MAIN,
      'server.js': SERVER,
      'init.sh': init,
    },
    ...ids.map((id) => ({ ...codeOf(id), [`checks/${id}.spec.ts`]: specOf(id, 1 + Math.floor(next() * 3)) })),
  );
  return withProject({ features: [...ids.map((id) => ({ id, passes: true })), ...more], files }, (project) => {
    commitLockfile(project);
    return use(project);
  });
}
