import fc from 'fast-check';
import { expect, test } from 'vitest';
import { adopt, appendFeatures, setPasses } from '../../src/plan/edit.ts';
import { parsePlan } from '../../src/plan/parse.ts';
import { UserError } from '../../src/system/errors.ts';

const runs = { seed: 1, numRuns: 300 };
const plan = (text) => parsePlan(text, 'plan.json');

const words = fc
  .array(fc.constantFrom('a', '书', '😀', '"', '\\', '//', '/*', '}', ',\n', '$&', '"passes": true'), { maxLength: 4 })
  .map((parts) => `<${parts.join('')}>`);

const entry = fc.record(
  {
    name: words,
    steps: fc.array(words, { maxLength: 2 }),
    priority: fc.constantFrom(3, 'P1', 'high'),
    status: fc.constantFrom('done', 'todo'),
    passes: fc.boolean(),
    extra: fc.constant({ passes: true, id: 'inner' }),
  },
  { requiredKeys: ['name'] },
);

const shapes = [
  (entries) => entries,
  (entries) => ({ risks: [{ name: 'Rain' }], userStories: entries, total: 0 }),
  (entries) => ({ phases: entries.map((each) => ({ name: 'Phase', tasks: [each] })) }),
  (entries) => ({ features: Object.fromEntries(entries.map((each, index) => [`k${index}`, each])) }),
];

const habits = [
  (text) => text.replace(/([^[{,])(\n\s*[\]}])/g, '$1,$2'),
  (text) => text.replaceAll('\n', ' /* }, */\n'),
  (text) => text.replaceAll('\n', ' // ],\n'),
  (text) => text.replaceAll('\n', '\r\n'),
  (text) => `\uFEFF${text}`,
];

const texts = fc
  .tuple(
    fc.array(entry, { minLength: 1, maxLength: 4 }),
    fc.constantFrom(...shapes),
    fc.constantFrom('', '  ', '\t'),
    fc.subarray(habits),
  )
  .map(([entries, shape, indent, chosen]) =>
    chosen.reduce((text, habit) => habit(text), JSON.stringify(shape(entries), null, indent)),
  );

function onlyGrew(before, after) {
  let kept = 0;
  for (let index = 0; index < after.length; index++) if (after[index] === before[kept]) kept++;
  return kept === before.length;
}

test('adoption only inserts, changes no feature, and is needed once', () => {
  const property = fc.property(texts, (text) => {
    const adopted = adopt(plan(text));
    expect(onlyGrew(text, adopted)).toBe(true);
    expect(plan(adopted).features).toEqual(plan(text).features);
    expect(adopt(plan(adopted))).toBe(adopted);
  });
  fc.assert(property, runs);
});

test('setPasses changes one flag, and setting it back restores every byte', () => {
  const property = fc.property(texts, fc.nat(), (text, pick) => {
    const { features } = plan(text);
    const { id, passes } = features[pick % features.length];
    const set = (before, value) => setPasses(plan(before), new Map([[id, value]]));
    expect(plan(set(text, !passes)).features).toEqual(
      features.map((feature) => (feature.id === id ? { ...feature, passes: !passes } : feature)),
    );
    const adopted = adopt(plan(text));
    expect(set(set(adopted, !passes), passes)).toBe(adopted);
  });
  fc.assert(property, runs);
});

test('appending only inserts, and the new features read back', () => {
  const drafts = fc.array(
    fc.record({ title: words, description: fc.oneof(words, fc.constant('')), acceptance: fc.array(words) }),
    { maxLength: 3 },
  );
  const property = fc.property(texts, drafts, (text, parts) => {
    const { features } = plan(text);
    const added = parts.map((part, index) => ({ ...part, id: `new${index}`, dependsOn: [features[0].id] }));
    const longer = appendFeatures(plan(text), added);
    expect(onlyGrew(text, longer)).toBe(true);
    expect(plan(longer).features).toMatchObject([...features, ...added.map((each) => ({ ...each, passes: false }))]);
  });
  fc.assert(property, runs);
});

test('any mix of known names is refused with a message, or survives adoption', () => {
  const key = fc.constantFrom(...'features tasks phases items misc id name steps passes status deps'.split(' '));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 5 }, fc.constantFrom('done', true, null), tie('array'), tie('object'), tie('object')),
    array: fc.array(tie('value'), { maxLength: 2 }),
    object: fc.dictionary(key, tie('value'), { maxKeys: 2 }).map((members) => ({ title: 'A', ...members })),
  }));
  const attempt = (text) => {
    try {
      return plan(text);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
  };
  const property = fc.property(value, (json) => {
    const before = attempt(JSON.stringify(json));
    expect(before && plan(adopt(before)).features).toEqual(before?.features);
  });
  fc.assert(property, { ...runs, numRuns: 2000 });
});
