import { expect, test } from 'vitest';
import { agent, checksOf, planOf, project } from '../support/project.ts';
import { specFor, WEB_APP, writes } from '../support/web.ts';

const RENAMES = `is coder b && { mv a.txt renamed.txt; report dispute 'a.txt has a new name.'; }`;
const rules = (script) => `[ -n "$PAWL_DISPUTED" ] && { ${script}; exit; }`;

test('late sign-in breaks ten checks, and lands after a single dispute', async () => {
  const ids = Array.from({ length: 10 }, (_, index) => `page${index}`);
  const files = { ...WEB_APP, 'checks/fixtures.ts': `export { expect, test } from '@playwright/test';` };
  for (const id of ids)
    Object.assign(files, {
      [`pages/${id}.html`]: `<h1>${id}</h1>`,
      [`checks/${id}.spec.ts`]: specFor(id, './fixtures'),
    });
  const p = project({
    files: { ...files, 'feature_list.json': planOf([...ids.map((id) => ({ id, passes: true })), 'sign-in']) },
  });
  // These trailers are what ten earlier landings leave behind.
  const trailers = ids.map(
    (id) => `Pawl-Check: ${p.git('rev-parse', `HEAD:checks/${id}.spec.ts`)} checks/${id}.spec.ts`,
  );
  p.git('commit', '--amend', '--message', `Ten pages\n\n${trailers.join('\n')}`);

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
  expect(p.sessions()).toEqual(['coder sign-in 1', 'tester sign-in 1', 'tester sign-in 1']);
  expect(p.outputs()[2].trim().split(' ').sort()).toEqual(ids);
  expect(p.git('show', '--name-only', '--format=').split('\n')).toEqual([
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

test('a repair must keep its assertions, and fail against a blank app', async () => {
  const p = project({ features: ['a', 'b'] });
  const repairs = `case $PAWL_ATTEMPT in 1) echo 'ls renamed.txt';; 2) echo 'test 1';; 3) echo 'test -f renamed.txt';; esac > checks/a.sh`;
  expect((await p.pawl('run', '--attempts', '1', ...agent(`${RENAMES}; ${rules(repairs)}`))).status).toBe(0);
  expect(p.events('turned-back').map(({ setback }) => setback.summary)).toEqual([
    expect.stringContaining('had 1 assertions, and the repair left 0'),
    expect.stringContaining('passes against a blank app'),
  ]);
  expect(p.read('checks/a.sh')).toBe('test -f renamed.txt\n');
  expect(p.sessions().filter((session) => session.startsWith('coder b'))).toHaveLength(1);
});

test("a dispute over the person's own check is a question for the person", async () => {
  const p = project({ features: ['a', 'b'], files: checksOf('a', 'b') });
  expect((await p.pawl('run', ...agent(RENAMES))).status).toBe(1);
  expect((await p.status()).needsYou).toMatchObject([
    { id: 'b', kind: 'question', text: expect.stringContaining('checks/a.sh') },
  ]);
  expect(p.sessions()).toEqual(['coder a 1', 'coder b 1']);
});

test('a coder can dispute the check of its own feature', async () => {
  const p = project({ features: ['a'] });
  const script = `${rules(`echo 'test -f a.txt' > checks/a.sh`)}; is tester && { mkdir checks; echo 'test -f typo.txt' > checks/a.sh; exit; }; is coder a 2 && report dispute 'A typo.'`;
  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  expect(p.events('proved').map(({ proof }) => proof?.against)).toEqual(['before', 'before', undefined]);
});
