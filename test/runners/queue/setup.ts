import type { TestContext } from 'vitest';
import { Cluster } from '../../support/cluster.js';
import { agent, Project, until } from '../../support/project.ts';

/** Says that it has begun, and then stays for as long as its worker hands it `STAY`. */
export const LINGERING = `echo "$WHO" >> begun.txt; echo working; [ -z "$STAY" ] || sleep "$STAY"`;

/** A cluster and its projects. They are tied to the test's own context, so that tests can wait side by side. */
export async function setUp(context: TestContext, options = {}) {
  const cluster = await Cluster.start(options);
  context.onTestFinished(() => cluster.remove());
  return {
    cluster,
    project: (contents) => {
      const made = new Project();
      context.onTestFinished(() => made.remove());
      if (cluster.certificate) made.env.NODE_EXTRA_CA_CERTS = cluster.certificate;
      return made.fill(contents);
    },
    start: (p, script = '', ...more) => p.start('run', ...cluster.args, ...agent(script), ...more),
    /** A worker whose jobs get its name as `WHO`, and `stay` as `STAY`. */
    worker: (name, stay = '', ...args) =>
      cluster.worker(name, {
        args,
        env: { WHO: name, STAY: stay },
        files: { 'pawl.json': '{"env": ["WHO", "STAY"]}' },
      }),
  };
}

export function working(p, sessions = 1) {
  // Output comes in pieces of any size.
  const outputOf = (entries) => entries.flatMap(({ kind, text }) => (kind === 'output' ? text : [])).join('');
  const begun = () => p.transcripts().flatMap((entries) => outputOf(entries).match(/^working$/gm) ?? []);
  return until(() => begun().length >= sessions, 120_000);
}

export function problem(p, pattern) {
  return until(() => pattern.test(p.events('workers').at(-1)?.problem ?? ''));
}
