import { expect, test } from 'vitest';
import { criteriaHash } from '../../src/plan/criteria.ts';
import { agent, checksOf, planOf, project } from '../support/project.ts';
import { specFor, WEB_APP, writes } from '../support/web.ts';

const RENAMES = `is coder b && { mv a.txt renamed.txt; report dispute 'a.txt has a new name.'; }`;
const rules = (script) => `[ -n "$PAWL_DISPUTED" ] && { ${script}; exit; }`;

test('late sign-in breaks five checks, and lands after a single dispute', async () => {
  const ids = Array.from({ length: 5 }, (_, index) => `page${index}`);
  const files = { ...WEB_APP, 'checks/fixtures.ts': `export { expect, test } from '@playwright/test';` };
  for (const id of ids)
    Object.assign(files, {
      [`pages/${id}.html`]: `<h1>${id}</h1>`,
      [`checks/${id}.spec.ts`]: specFor(id, './fixtures'),
    });
  const p = project({
    files: { ...files, 'feature_list.json': planOf([...ids.map((id) => ({ id, passes: true })), 'sign-in']) },
  });
  // These are what five earlier landings leave behind.
  const written = (path, author) => ({ path, author, blob: p.git('rev-parse', `HEAD:${path}`) });
  const records = ids.map((id) => {
    const [check, digest] = [`checks/${id}.spec.ts`, criteriaHash({ acceptance: [`${id}.txt exists`] })];
    const files = [written(check, 'tester'), written('checks/fixtures.ts', 'initializer')];
    return [`.pawl/proofs/${id}.json`, JSON.stringify({ format: 1, id, digest, passed: true, check, files })];
  });
  p.commit(Object.fromEntries(records));

  const guard = `module.exports = (request, response) => {
  if (request.url === '/in') return response.writeHead(200, { 'set-cookie': 'user=1' }).end('Welcome');
  if (!request.headers.cookie) return response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>sign-in</h1>');
};`;
  const fixture = `import { test as base } from '@playwright/test';
export { expect } from '@playwright/test';
export const test = base.extend({ page: async ({ page }, use) => { await page.goto('/in'); await use(page); } });`;
  const script = `
if is coder; then\n${writes('guard.cjs', guard)}report dispute 'Pages now need a sign-in.'
elif [ -n "$PAWL_DISPUTED" ]; then echo $PAWL_DISPUTED\n${writes('checks/fixtures.ts', fixture)}
else\n${writes('checks/sign-in.spec.ts', specFor('sign-in'))}fi; exit`;

  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  expect(p.sessions()).toEqual(['coder sign-in 1', 'tester sign-in 1', 'ruling sign-in 1']);
  expect(p.outputs()[2].trim().split(' ').sort()).toEqual(ids);
  expect(p.git('show', '--name-only', '--format=', '--', ':!.pawl').split('\n')).toEqual([
    'README.md',
    'checks/fixtures.ts',
    'checks/sign-in.spec.ts',
    'feature_list.json',
    'guard.cjs',
  ]);
});

test('a dispute that is lost costs an attempt', async () => {
  const p = project({ features: ['a', 'b'] });
  expect((await p.pawl('run', '--attempts', '1', ...agent(`${RENAMES}; ${rules('true')}`))).status).toBe(1);
  expect(p.setbacks()).toEqual(['b dispute-lost']);
});

test("a dispute over the person's own check is a question for the person", async () => {
  const p = project({ features: ['a', 'b'], files: checksOf('a', 'b') });
  expect((await p.pawl('run', ...agent(RENAMES))).status).toBe(1);
  expect((await p.status()).needsYou).toMatchObject([
    { id: 'b', kind: 'question', text: expect.stringContaining('checks/a.sh') },
  ]);
  expect(p.sessions()).toEqual(['coder a 1', 'coder b 1']);
});
