import { expect, test } from 'vitest';
import { criteriaIn } from '../../src/protocol/cases.ts';
import { isTestFile, isTestSettings } from '../../src/protocol/test-files.ts';

const kindOf = (path) => (isTestFile(path) ? 'test' : isTestSettings(path) ? 'settings' : 'code');

test.each(
  Object.entries({
    test: `test/a.js src/a.test.tsx pkg/a_test.go tests/data/a.json test_a.py src/test/java/A.java app/models/a_spec.rb
      e2e/a.ts app/a/__tests__/page.tsx src/a.test.ts.snap run-tests.sh a.bats conftest.py vitest.config.mts`,
    settings: `.eslintrc.json eslint.config.js .prettierignore tsconfig.build.json biome.jsonc .mocharc.yml pytest.ini ruff.toml
      .golangci.yml Makefile scripts/lint.js scripts/ci.sh verify.sh`,
    code: `src/latest.ts src/contest/a.js app/tests/page.tsx src/routes/test/+page.svelte app_spec.txt api-spec.yaml
      src/coverage.ts src/checkout.sh scripts/build.js src/Protest.java README.md`,
  }),
)('these count as %s', (kind, paths) => {
  expect(paths.split(/\s+/).filter((path) => kindOf(path) !== kind)).toEqual([]);
});

test.each([
  ['2: a title', [2]],
  ['1,3: both', [1, 3]],
  [' 1, 12 : both', [1, 12]],
  ['notes.test.ts > adding > 2: a title', [2]],
  ['opens at 10:30', []],
  ['2 titles: both', []],
])('the case "%s" covers %j', (name, numbers) => {
  expect(criteriaIn(name)).toEqual(numbers);
});
