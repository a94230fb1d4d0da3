import { describe, expect, test } from 'vitest';
import { adopt, appendFeatures } from '../../src/plan/edit.ts';
import { otherTextOf } from '../../src/plan/other-text.ts';
import { parsePlan, PLAN_SIZE_LIMIT } from '../../src/plan/parse.ts';
import { UserError } from '../../src/system/errors.ts';

const read = (plan) => parsePlan(typeof plan === 'string' ? plan : JSON.stringify(plan), 'plan.json').features;
const one = (fields) => read([{ title: 'Borrow', ...fields }])[0];
const column = (plan, field) => read(plan).map((feature) => feature[field]);

describe('fields', () => {
  const lend = { id: 'lend', title: 'Lend', description: '', priority: 1, dependsOn: [], acceptance: [], passes: true };
  const renew = {
    id: 'renew',
    title: 'Renew',
    description: 'Two more weeks',
    priority: 2,
    dependsOn: ['lend'],
    acceptance: ['The date moves'],
    passes: false,
  };
  const clean = JSON.stringify({ features: [lend, renew] }, null, 2);

  test.each([
    ['a clean file', clean],
    ['a byte order mark', `\uFEFF${clean}`],
    ['CRLF and tabs', clean.replaceAll('\n', '\r\n').replaceAll('  ', '\t')],
    ['comments', `/* plan */ ${clean.replaceAll('\n', ' // "x",\n')}`],
    ['trailing commas', clean.replace(/(\n *[}\]])/g, ',$1')],
    ['upper-case keys', clean.replace(/"\w+":/g, (key) => key.toUpperCase())],
    ['other names', clean.replaceAll('dependsOn', 'Depends-On').replaceAll('acceptance', 'acceptance criteria')],
  ])('reads %s', (_, text) => {
    expect(read(text)).toEqual([lend, renew]);
  });

  test.each([
    [{ description: 'A' }, 'A', ''],
    [{ description: 'B', name: 'A' }, 'A', 'B'],
    [{ name: 'slug', title: 'A', description: 'B' }, 'A', 'B'],
    [{ title: null, goal: ['A', 'B'] }, 'A\nB', ''],
  ])('takes the texts of %j', (entry, title, description) => {
    expect(read([entry])[0]).toMatchObject({ title, description });
  });

  test.each([
    [{ passes: 'TRUE' }, true],
    [{ complete: true }, true],
    [{ status: '✅ Done' }, true],
    [{ state: 'Not Started' }, false],
    [{ passes: false, status: 'done' }, false],
    [{ passes: true, status: 'anything' }, true],
    [{ passes: null, status: 'passing' }, true],
    [{ status: null }, false],
  ])('%j passes: %s', (fields, passes) => {
    expect(one(fields).passes).toBe(passes);
  });

  test.each([
    [{ criteria: 'One' }, ['One']],
    [{ steps: ['Next', null, 'Next'] }, ['Next', 'Next']],
    [{ steps: ['Open', 'See'], acceptance: ['See'] }, ['See', 'Open']],
    [{ acceptance: [{ id: 'AC1', text: 'One', passes: true }] }, ['One']],
    [{ steps: [{ step: 1, action: 'Ask', expected: 200 }] }, ['action: Ask; expected: 200']],
    [{ acceptance: { api: ['One'], page: ['Two'] } }, ['One', 'Two']],
  ])('takes the criteria of %j', (fields, acceptance) => {
    expect(one(fields).acceptance).toEqual(acceptance);
  });

  test('puts a feature without a priority behind all that have one', () => {
    const plan = [null, 'n/a', 'P1', '7', 'Critical', 'low', 2.5].map((priority) => ({ title: 'A', priority }));
    expect(column(plan, 'priority')).toEqual([8, 8, 1, 7, 0, 3, 2.5]);
  });

  test('makes missing ids from the position, around the given ones', () => {
    const plan = [undefined, 'F001', null, 7].map((id) => ({ id, title: 'A' }));
    expect(column(plan, 'id')).toEqual(['F001-2', 'F001', 'F003', '7']);
  });

  test('tells 1.1 from 1.10', () => {
    expect(column('[{"id": 1.1, "name": "A"}, {"id": 1.10, "name": "B"}]', 'id')).toEqual(['1.1', '1.10']);
  });

  test.each([
    [
      [1, '1', { id: 'a, b' }],
      ['1', 'a, b'],
    ],
    ['a, b', ['a, b']],
    ['1, __proto__', ['1', '__proto__']],
    ['None', []],
  ])('resolves the dependencies %j', (dependencies, expected) => {
    const plan = [{ title: 'A', dependencies }, ...[1, 'a, b', '__proto__'].map((id) => ({ id, title: 'B' }))];
    expect(read(plan)[0].dependsOn).toEqual(expected);
  });
});

describe('lists', () => {
  const [a, b] = ['A', 'B'].map((title) => ({ title }));
  const [markedA, markedB] = [a, b].map((entry) => ({ ...entry, passes: false }));
  const other = [{ name: 'Other', status: 'open' }];

  test.each([
    ['a wrapped list', { prd: { userStories: [a, b] } }],
    ['sibling lists', { coreFeatures: [a], polish: [markedB] }],
    ['lists under any name', { api: [{ ...a, status: 'done' }], page: [{ ...b, steps: [] }], risks: other }],
    ['other arrays', { milestones: other, people: other, tags: ['x'], features: [a, b], future_features: other }],
    ['an overview of strings', { features: ['Fast'], stories: [a, b] }],
    ['phases', { phases: [{ name: 'One', passes: true, tasks: [a] }, { name: 'Two', tasks: [] }, { tasks: [b] }] }],
    ['categories in an array', [{ category: 'One', items: [markedA, markedB] }]],
    ['categories as keys', { features: { notes: [a], page: { title: 'Page', features: [b] } } }],
    ['features that hold stories', { features: [{ name: 'Loans', status: 'todo', stories: [markedA, markedB] }] }],
    [
      'features with tasks',
      {
        features: [
          { ...markedA, tasks: other },
          { ...b, status: 'todo', tasks: other },
        ],
      },
    ],
    ['ids as keys', { features: { first: a, second: b } }],
  ])('finds the features in %s', (_, plan) => {
    expect(column(plan, 'title')).toEqual(['A', 'B']);
  });
});

describe('problems', () => {
  const needs = (id, ...depends_on) => ({ id, title: id, depends_on });

  test.each([
    ['\uFEFF \n', 'plan.json is empty'],
    ['[]', 'plan.json holds no features.\nA plan looks like {"features"'],
    ['42', 'holds no features'],
    ['// later', '1:9: The JSON is not valid at the end of the file'],
    ['[\r\n{"title": "A"\r\n "id": 1}]', '3:2: The JSON is not valid at "\\"id\\"". Add a comma'],
    ['```json\n[]\n```', 'Remove the Markdown fence'],
    ['[\n<<<<<<< HEAD\n', 'Resolve the merge conflict'],
    ['['.repeat(50_000), 'levels deep'],
    [Buffer.from('[{"title": "A"}]', 'utf16le').toString(), '1:2: There is a NUL byte'],
    [Buffer.from('[{"title": "é"}]', 'latin1').toString(), '1:13: This character is not UTF-8'],
    ['\uFEFF[{"id": 1}]', '1:2: This feature has no text'],
    ['[{"title": "A"}, "B"]', '1:18: This feature has no text'],
    ['[{"title": "A", "passes": true, "Passes": true}]', '1:33: "Passes" is also given at 1:17'],
    ['{"tasks": [{"name": "A"}], "tasks": [{"name": "B"}]}', '1:28: "tasks" is also given at 1:2'],
    ['[{"title": "A", "status": "done", "complete": false}]', '1:35: "complete" disagrees with "status" at 1:17'],
    ['[{"title": "A", "status": "nearly"}]', '1:27: Cannot read "nearly" as done or not done'],
    ['[{"title": "A", "priority": "soon"}]', '1:29: Cannot read "soon" as a priority'],
    ['[{"title": "A", "id": true}]', 'Cannot read "true" as an id'],
    ['[{"title": "A", "id": " "}]', 'is empty'],
    [[needs('a\nb')], 'control character'],
    [[needs('pawl:plan')], 'reserved'],
    [[needs('lend'), needs('lend')], 'The id "lend" is already used at 1:8'],
    [[needs('lend'), needs('renew', 'lned')], '"lned" is not the id of any feature. Did you mean "lend"?'],
    [[needs('lend', 'postgres')], 'Name the id of a feature'],
    [[needs('a', 'a')], '"a" depends on itself'],
    [[needs('z', 'a'), needs('a', 'b'), needs('b', 'a')], 'cycle: "a" → "b" → "a"'],
  ])('explains problem %#', (plan, message) => {
    expect(() => read(plan)).toThrow(UserError);
    expect(() => read(plan)).toThrow(message);
  });

  test('lists ten problems and counts the rest', () => {
    const plan = Array.from({ length: 13 }, (_, index) => needs(`f${index}`, 'missing'));
    expect(() => read(plan)).toThrow(/^(plan\.json:1:\d+: .*\n){10}… and 3 more\.$/);
  });

  test('refuses a plan over the size limit', () => {
    expect(() => read(' '.repeat(PLAN_SIZE_LIMIT + 1))).toThrow('larger than 32 MiB');
  });

  test('reports a cycle of 10,000 briefly', () => {
    const ring = Array.from({ length: 10_000 }, (_, index) => needs(`f${index}`, `f${(index + 1) % 10_000}`));
    expect(() => read(ring)).toThrow('"f19" → 9980 more → "f0"');
  });
});

const task = (id, status, ...dependencies) => ({ id, title: `Task ${id}`, status, dependencies });

test("Task Master's tags are all read, whatever their names and numbers", () => {
  const tags = {
    master: { tasks: [task(1, 'done'), task(2, 'pending', '1.2')], metadata: {} },
    verification: { tasks: [task(1, 'pending'), task(3, 'pending', 1, 2)], metadata: {} },
  };
  const plan = parsePlan(JSON.stringify(tags), 'tasks.json');
  const read = ({ features }) => features.map(({ id, dependsOn }) => [id, ...dependsOn].join(' '));
  expect(read(plan)).toEqual(['1', '2 1', 'verification-1', 'verification-3 verification-1 2']);

  const grown = appendFeatures(plan, [{ id: '3', title: 'More', description: '', acceptance: [], dependsOn: ['1'] }]);
  expect(read(parsePlan(grown, 'tasks.json'))).toEqual(['1', '2 1', '3 1', ...read(plan).slice(2)]);
});

test('what is cancelled is neither built nor waited for, and its text is left alone', () => {
  const tasks = [task(1, 'cancelled'), { ...task(2, 'pending', 1), details: 'Use the cache.' }];
  const plan = parsePlan(JSON.stringify({ tasks }), 'tasks.json');
  expect(plan.features).toMatchObject([{ id: '2', dependsOn: [] }]);
  expect([JSON.parse(adopt(plan)).tasks[0], otherTextOf(plan, '2')]).toEqual([tasks[0], 'details: Use the cache.']);
});
