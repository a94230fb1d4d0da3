import { describe, expect, test } from 'vitest';
import { Delivery } from '../../../src/runners/queue/run/delivery.ts';

const JOB = { kind: 'checks', checks: [{ file: 'checks/a.sh' }] };

describe('a delivery', () => {
  const checked = (file) => ({ event: { type: 'checked', file, passed: true } });
  const ran = (...files) => {
    const results = files.map((file) => ({
      file,
      status: 'passed',
      output: '',
      cases: [],
      ms: 1,
      evidence: [],
      judged: [],
    }));
    return { saved: false, result: { kind: 'ran', results } };
  };
  async function hear(...pieces) {
    const files = [];
    const delivery = new Delivery(JOB, ({ file }) => files.push(file));
    for (const [execution, index, line] of pieces)
      delivery.receive({ execution, index, text: `${JSON.stringify(line)}\n` });
    return { files, result: (await delivery.reply)?.result };
  }

  test('hears each piece once, and only from the last execution to begin', async () => {
    const pieces = [
      ['x', 0, checked('1')],
      ['x', 0, checked('1')],
      ['y', 0, checked('2')],
      ['x', 1, ran()],
    ];
    expect(await hear(...pieces, ['y', 1, ran('checks/a.sh')])).toEqual({
      files: ['1', '2'],
      result: ran('checks/a.sh').result,
    });
  });

  test('is lost when a piece is missing', async () => {
    expect(await hear(['x', 0, checked('1')], ['x', 2, ran()])).toEqual({ files: ['1'], result: undefined });
  });

  test.for([ran('checks/other.sh'), ran('checks/a.sh', 'checks/a.sh'), { saved: false, result: 7 }])(
    'refuses an answer that does not fit the job (%#)',
    async (line) => expect((await hear(['x', 0, line])).result).toMatchObject({ kind: 'unable', lasting: true }),
  );
});
