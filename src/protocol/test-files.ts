/** Which of a project's files are its own tests, and which say how those and the linter run. Pure. */
import { basename } from 'node:path';

const TEST_FOLDER = /(^|\/)(tests?|specs?|e2e|cypress|testdata|unit-?tests?)\//i;
/** A web framework makes a page of each folder under these. */
const ROUTES = /(^|\/)(app|pages|routes)\//;
const PAGE = /\.([jt]sx?|svelte|vue|astro|html)$/;
const MARKED_FOLDER = /(^|\/)__(tests|mocks|snapshots|fixtures)__\//;
const CODE = '(sh|bash|[cm]?[jt]sx?|py|rb|php|pl|lua|go|rs|exs|dart|c|cc|cpp)';
const TEST_NAME = new RegExp(
  `[._-](tests?|spec|cy|e2e)\\.${CODE}(\\.snap)?$|^tests?([._-].*)?\\.${CODE}$|\\.bats$|^conftest\\.py$|^(vitest|jest|playwright)\\.(config|setup)\\.`,
);
const TEST_CLASS = /\w(Tests?|Spec|IT)\.(java|kt|scala|groovy|cs|swift|php)$/;

const TOOLS =
  'vitest|jest|playwright|cypress|karma|wdio|ava|mocha|nyc|c8|eslint|oxlint|biome|prettier|stylelint|knip|tsconfig|jsconfig|deno|' +
  'pytest|tox|noxfile|conftest|ruff|flake8|pylint|mypy|pyrightconfig|coverage|rspec|rubocop|phpunit|phpstan|golangci|clippy|rustfmt|shellcheck';
const TOOL_SETTINGS = new RegExp(`^\\.?(${TOOLS})(rc|ignore)?(\\.[\\w-]+)*$`);
const RECIPES = /^((GNU)?[Mm]akefile|[Jj]ustfile|Taskfile\.ya?ml|Rakefile|setup\.cfg|turbo\.json|setupTests\.\w+)$/;
const RUNNER_SCRIPT = /(^|\/)(\w+[_-])*(tests?|lint|checks?|verify|ci)([_-]\w+)*\.(sh|bash)$/;
const TOOL_SCRIPT = /^(scripts|tools|\.?ci)\/(.*[/_-])?(tests?|lint|checks?|verify|ci)([._-]|$)/;

/** How agents name the scripts with which they try their own work. */
const TRYING_SCRIPT = new RegExp(`^((scripts|tools)/)?(check|verify|smoke)[_-][\\w-]+\\.${CODE}$`);

export function isTestFile(path: string): boolean {
  const isInFolder = MARKED_FOLDER.test(path) || (TEST_FOLDER.test(path) && !(ROUTES.test(path) && PAGE.test(path)));
  return isInFolder || TEST_NAME.test(basename(path)) || TEST_CLASS.test(path) || TRYING_SCRIPT.test(path);
}

/** A file that is nothing but settings or scripts for tests, types or lint. */
export function isTestSettings(path: string): boolean {
  const name = basename(path);
  // `src/coverage.ts` is code, and `vitest.config.ts` is not.
  const isCode = /^\w+\.([cm]?[jt]sx?|py|rb|go|rs|css|html|md)$/.test(name) && !/^(conftest|noxfile)\./.test(name);
  return (
    (TOOL_SETTINGS.test(name) && !isCode) || RECIPES.test(name) || RUNNER_SCRIPT.test(path) || TOOL_SCRIPT.test(path)
  );
}

/** Among much else. */
export function holdsTestSettings(path: string): boolean {
  return /(^|\/)(package\.json|pyproject\.toml|vite\.config\.\w+)$/.test(path);
}
