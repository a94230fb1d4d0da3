import { describe, expect, test } from 'vitest';
import { adopt, appendFeatures, newPlan, setPasses } from '../../src/plan/edit.ts';
import { parsePlan } from '../../src/plan/parse.ts';

const plan = (text) => parsePlan(text, 'plan.json');
const renew = { id: '2', title: 'Renew', description: '', dependsOn: [], acceptance: [] };

describe('adopt', () => {
  test.each([
    ['[{"name":"A"}]', '[{"id":"F001","name":"A","passes":false}]'],
    ['[{ "id": 1, "name": "A", "status": "done" }]', '[{ "id": 1, "name": "A", "status": "done", "passes": true }]'],
    ['[{"id": null, "name": "A", "passes": null}]', '[{"id": "F001", "name": "A", "passes": false}]'],
    ['{"features": {"a": {"name": "A"}}}', '{"features": {"a": {"name": "A", "passes": false}}}'],
    [
      '\uFEFF[{\r\n\t"name": "A" // why\r\n}]',
      '\uFEFF[{\r\n\t"id": "F001",\r\n\t"name": "A", // why\r\n\t"passes": false\r\n}]',
    ],
    ['[{\n "id": 1,\n "name": "A",\n}]', '[{\n "id": 1,\n "name": "A",\n "passes": false,\n}]'],
    ['[{"ID": 1, "name": "A", "Passes": "true"}]', '[{"ID": 1, "name": "A", "Passes": "true"}]'],
  ])('%j', (before, after) => {
    expect(adopt(plan(before))).toBe(after);
  });
});

test('setPasses flips or inserts `passes` and leaves the status', () => {
  const before = '[{"name": "A", "Passes" : "no"}, {"name": "B", "status": "done"}, {"name": "C"}]';
  const flags = new Map(Object.entries({ F001: true, F002: false }));
  expect(setPasses(plan(before), flags)).toBe(
    '[{"name": "A", "Passes" : true}, {"name": "B", "status": "done", "passes": false}, {"name": "C"}]',
  );
});

describe('appendFeatures', () => {
  test("uses the file's names, values and indentation", () => {
    const lend = { id: 1, name: 'Lend', priority: 'low', dependencies: [], steps: ['Scan'], passes: true };
    const added = { id: 2, name: 'Renew', priority: 'high', dependencies: [1], steps: ['Ask'], passes: false };
    const write = (stories) => JSON.stringify({ stories, total: 1 }, null, 4).replaceAll('\n', '\r\n');
    const feature = { ...renew, priority: 1, dependsOn: ['1'], acceptance: ['Ask'] };
    expect(appendFeatures(plan(write([lend])), [feature])).toBe(write([lend, added]));
  });

  test.each([
    [
      '[\n  { "goal": "A" } // first\n]',
      '[\n  { "goal": "A" }, // first\n  { "id": "2", "goal": "Renew", "passes": false }\n]',
    ],
    [
      '{"phases":[{"tasks":[{"name":"A"}]},{"tasks":[{"name":"B"}]}]}',
      '{"phases":[{"tasks":[{"name":"A"}]},{"tasks":[{"name":"B"},{"id":"2","name":"Renew","passes":false}]}]}',
    ],
    [
      '{"features": {"1": {"name": "A"}}}',
      '{"features": {"1": {"name": "A"}, "2": {"id": "2", "name": "Renew", "passes": false}}}',
    ],
  ])('%j', (before, after) => {
    expect(appendFeatures(plan(before), [renew])).toBe(after);
  });

  test('a feature without a priority goes last', () => {
    const { features } = plan(appendFeatures(plan('[{"name": "A", "priority": 90}]'), [renew]));
    expect(features[1].priority).toBeGreaterThan(90);
  });
});

test("newPlan writes Pawl's own shape", () => {
  const text = newPlan('Library', '2030-01-01', [renew, { ...renew, id: '3', title: '\uFFFD', priority: 4 }]);
  const rest = { description: '', depends_on: [], acceptance: [], passes: false };
  expect(JSON.parse(text)).toEqual({
    project: 'Library',
    created_at: '2030-01-01',
    features: [
      { id: '2', title: 'Renew', priority: 5, ...rest },
      { id: '3', title: '\uFFFD', priority: 4, ...rest },
    ],
  });
  expect(adopt(plan(text))).toBe(text);
});
