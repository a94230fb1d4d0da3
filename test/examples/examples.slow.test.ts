import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agent, planOf, project, ROOT } from '../support/project.ts';
import { writes } from '../support/web.ts';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');

/** Builds an example with an agent that plays the first setUp whose condition holds. */
async function build(example, scenes) {
  const p = project();
  const branches = Object.entries<string>(scenes).map(([when, shell]) => `if is ${when}; then\n${shell}\nexit; fi`);
  const { status } = await p.pawl('run', '--brief', join(ROOT, 'examples', example), ...agent(branches.join('\n')));
  expect(status).toBe(0);
  expect(p.read('app_spec.txt')).toBe(read(`examples/${example}`));
  return p;
}

test('the command-line tool', async () => {
  const tally = read('test/examples/tally.cjs');
  const check = (id, body) =>
    writes(`checks/${id}.sh`, `set -euo pipefail\nexport TALLY_FILE=$(mktemp -d)/tally.json\n${body}`);
  const p = await build('command-line-tool.txt', {
    initializer: writes('feature_list.json', planOf(['add', 'report:add'])) + writes('init.sh', 'node --version'),
    'coder add': `${writes('tally', tally.split('// report')[0])}chmod +x tally`,
    'coder report': writes('tally', tally),
    'tester add': check(
      'add',
      `test "$(./tally add website 90m)" = 'Added #1: 1h30m on website'\n./tally add website soon || test $? = 2`,
    ),
    'tester report': check(
      'report',
      `./tally add website 90m; ./tally add accounts 45m; ./tally add website 2h
diff <(./tally report) <(printf 'website\\t3h30m\\naccounts\\t45m\\ntotal\\t4h15m\\n')`,
    ),
  });
  expect(await p.states()).toEqual({ add: 'passing', report: 'passing' });
});

test('the data pipeline, whose checks catch a wrong figure', async () => {
  const pipeline = read('test/examples/pipeline.py');
  const sample = read('examples/data-pipeline.txt')
    .match(/(?<=^ {2})\w+,.*/gm)
    .join('\n');
  const check = (id, file, expected) =>
    writes(
      `checks/${id}.sh`,
      `set -e; out=$(mktemp -d); python3 -m pipeline data/orders.csv $out\ndiff $out/${file} <(printf '${expected}')`,
    );
  const p = await build('data-pipeline.txt', {
    initializer:
      writes('feature_list.json', planOf(['summary', 'by-month:summary'])) +
      writes('init.sh', 'python3 --version') +
      writes('data/orders.csv', sample),
    'coder summary': writes('pipeline.py', pipeline.split('# by month')[0]),
    'coder by-month 1': writes('pipeline.py', pipeline.replace('+= revenue', '+= abs(revenue)')),
    'coder by-month': writes('pipeline.py', pipeline),
    'tester summary': check(
      'summary',
      'summary.json',
      '{"read": 10, "accepted": 7, "rejected": 3, "revenue": "312.64"}',
    ),
    'tester by-month': check(
      'by-month',
      'by_month.csv',
      'month,revenue\\n2025-01,107.09\\n2025-02,139.05\\n2025-03,66.50\\n',
    ),
  });
  expect(p.events('turned-back')).toMatchObject([
    { task: 'by-month', setback: { detail: expect.stringContaining('2025-03,115.50') } },
  ]);
  expect(p.git('ls-files')).not.toContain('__pycache__');
});
