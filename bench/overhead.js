// What Pawl itself costs, with an agent that takes no time.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { run, status } from '../dist/index.js';
import { agent, checksOf, CLI } from '../test/support/scratch.js';
import { graph } from './graph.js';
import { medianOf, ms, report, s, timed, withProject } from './measure.js';
import { peer } from './peers.js';

const ids = (size) => Array.from({ length: size }, (_, index) => `f${index}`);

export async function feature() {
  const features = ids(40);
  const built = Object.fromEntries(features.map((id) => [`${id}.txt`, '']));
  const cases = {
    'with a check': checksOf(...features),
    'without a check': {},
    'passing already': { ...checksOf(...features), ...built },
  };
  for (const [label, files] of Object.entries(cases)) {
    await withProject({ features, files }, async (project) => {
      const took = await timed(() => project.pawl('run', ...agent()));
      report(
        `Per feature, ${label}`,
        ms(took / features.length),
        `${project.sessions().length / features.length} sessions`,
      );
    });
  }
  await withProject({ features, files: checksOf(...features) }, async ({ dir, env }) => {
    const took = await timed(async () => ({
      status: (await run({ projectDir: dir, environment: env, agentCommand: agent()[1] })).exitStatus,
    }));
    report('Per feature, with a check, through run()', ms(took / features.length));
  });
}

export function claims() {
  const features = ids(200).map((id) => ({ id, passes: true }));
  const files = Object.fromEntries(ids(200).map((id) => [`${id}.txt`, '']));
  const script =
    'is reviewer && exit; mkdir -p checks; for id in $PAWL_ALSO; do echo "test -f $id.txt" > checks/$id.sh; done';
  return withProject({ features, files }, async (project) => {
    const took = await timed(() => project.pawl('run', ...agent(script)));
    const [all, testers] = [{ reviews: true }, {}].map((which) => project.sessions(which).length);
    report('200 claims', `${testers} testers`, `${all - testers} reviewers`, s(took));
  });
}

export function prompt() {
  const features = ids(999).map((id) => ({ id, passes: true }));
  const notes = features.map(({ id }) => `## ${id}: Feature ${id}\n${`Note on ${id}. `.repeat(22)}\n`).join('\n');
  return withProject(
    { features: [...features, 'new:f7:f8'], files: { 'claude-progress.txt': notes } },
    async (project) => {
      await timed(() => project.pawl('run', '--trust-claims', ...agent()));
      const [coder, tester] = project.prompts().map((text) => `${(Buffer.byteLength(text) / 1000).toFixed(1)} KB`);
      report(
        `The prompt, 1,000 features, ${Math.round(notes.length / 1000)} KB of notes`,
        `coder ${coder}`,
        `tester ${tester}`,
      );
    },
  );
}

export function commands() {
  const features = graph(101, 10_000, 0, 0).map(({ id, depends_on }, index) => ({
    id,
    depends_on,
    passes: index < 5000,
  }));
  const checks = Object.fromEntries(ids(5000).map((id) => [`checks/${id}.sh`, 'true']));
  return withProject({ features, files: checks }, async (project) => {
    const { dir, env } = project;
    // This leaves a proof for each feature that is marked done.
    await project.pawl('run', '--max-iterations', '0', ...agent());
    const command = (program, ...args) =>
      medianOf(11, () => timed(() => spawnSync(program, args, { cwd: dir, env, maxBuffer: Infinity })));
    report('pawl --help', ms(await command(process.execPath, CLI, '--help')));
    report('ralphy --help', ms(await command(peer('ralphy'), '--help')));
    report('pawl status, 10,000 features', ms(await command(process.execPath, CLI, 'status')));
    report('pawl status --json', ms(await command(process.execPath, CLI, 'status', '--json')));
    report(
      'status() in the library',
      ms(
        await medianOf(11, () =>
          timed(() => status({ projectDir: dir, environment: env }).then(() => ({ status: 0 }))),
        ),
      ),
    );
  });
}

export function memory() {
  const features = graph(101, 2000, 0, 0).map(({ id, depends_on }) => ({ id, depends_on }));
  return withProject({ features, files: checksOf(...ids(2000)) }, async (project) => {
    const { child, done } = project.start('run', '-j', '16', ...agent());
    const finished = timed(() => done);
    const samples = [];
    for (; child.exitCode === null; await sleep(1000)) {
      samples.push(Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1] ?? 0) / 1024);
    }
    const quarter = samples.length / 4;
    const peaks = [0, 1, 2, 3].map((index) =>
      Math.round(Math.max(...samples.slice(index * quarter, (index + 1) * quarter))),
    );
    report('Memory, 2,000 features, -j 16', `peak by quarter ${peaks.join(' / ')} MB`, s(await finished));
  });
}

export function demo() {
  return withProject({}, async (project) => report('pawl demo', s(await timed(() => project.pawl('demo')))));
}
