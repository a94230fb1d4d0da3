/** A web app whose pages are the files in pages/, and specs that visit them. */
export const WEB_APP = {
  'init.sh': 'exec node server.cjs\n',
  'server.cjs': `const fs = require('node:fs');
require('node:http').createServer((request, response) => {
  const guard = fs.existsSync('guard.cjs') && require('./guard.cjs')(request, response);
  if (guard) return;
  const file = 'pages' + request.url + '.html';
  response.writeHead(fs.existsSync(file) ? 200 : 404, { 'content-type': 'text/html' });
  response.end(fs.existsSync(file) ? fs.readFileSync(file) : 'Not found');
}).listen(process.env.PORT);`,
};

export function specFor(id, from = '@playwright/test') {
  return `import { expect, test } from '${from}';
test('the page ${id} shows its heading', async ({ page }) => {
  await page.goto('/${id}');
  expect(await page.getByRole('heading', { name: '${id}' }).count()).toBe(1);
});
`;
}

/** Shell that writes a file. */
export function writes(path, text) {
  return `mkdir -p "$(dirname ${path})"; cat > ${path} <<'END'\n${text}\nEND\n`;
}

/** Enough for a session to get the browser's tools. */
export const HAS_PAGES = { 'checks/fixtures.ts': "export { test, expect } from '@playwright/test';\n" };
