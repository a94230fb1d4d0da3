// Whole builds against the least time that their dependency graphs allow.
import { Cluster } from '../test/support/cluster.js';
import { agent, checksOf } from '../test/support/scratch.js';
import { blindTime, graph, idealTime } from './graph.js';
import { report, s, timed, times, withProject } from './measure.js';
import { ralphTime } from './peers.js';

/** Seeds under 100 are for tuning. These are for reporting. */
const SEEDS = (process.env.SEEDS ?? '101,102,103,104,105,106,107,108,109,110').split(',').map(Number);

function buildTime(features, jobs, { files, flags = [] } = {}) {
  const durations = Object.fromEntries(features.map(({ id, seconds }) => [`seconds/${id}`, String(seconds)]));
  const plan = features.map(({ id, depends_on }) => ({ id, depends_on }));
  const args = ['run', '-j', String(jobs), ...flags, ...agent('is reviewer && exit; sleep $(<seconds/$PAWL_FEATURE)')];
  return withProject(
    { features: plan, files: { ...checksOf(...features.map(({ id }) => id)), ...durations, ...files } },
    (project) => timed(() => project.pawl(...args)),
  );
}

function compare(label, took, features, jobs, gate = 0) {
  const [ideal, blind] = [idealTime, blindTime].map((time) => time(features, jobs, gate));
  report(label, s(took), `${times(took / ideal)} ideal (${s(ideal)})`, `${times(took / blind)} blind (${s(blind)})`);
  return { took, ideal, blind };
}

/** One small build says little, since a tenth of a second can change which feature gets a slot. */
async function smallBuilds(timeOf) {
  for (const jobs of [4, 8]) {
    const builds = [];
    for (const seed of SEEDS) {
      const features = graph(seed, 24, 2, 10);
      builds.push(compare(`24 features, seed ${seed}, -j ${jobs}`, await timeOf(features, jobs), features, jobs));
    }
    const mean = (time) => times(builds.reduce((sum, build) => sum + build.took / build[time], 0) / builds.length);
    report(`The mean at -j ${jobs}`, `${mean('ideal')} ideal`, `${mean('blind')} blind`);
  }
}

export function small() {
  return smallBuilds(buildTime);
}

export function ralph() {
  return smallBuilds(ralphTime);
}

/** One job, with a gate half as long as a session. */
export async function chain() {
  for (const seconds of [6, 30]) {
    const features = Array.from({ length: 20 }, (_, at) => ({
      id: `f${at}`,
      depends_on: at ? [`f${at - 1}`] : [],
      seconds,
    }));
    const files = { 'checks/_project.sh': `[ ! -f f0.txt ] || sleep ${seconds / 2}` };
    const took = await buildTime(features, 1, { files });
    report(`A chain of 20 sessions of ${seconds} s`, s(took), `${times(took / 20 / seconds)} the sessions' own time`);
  }
}

export async function large() {
  const features = graph(SEEDS[0], 200, 10, 30);
  compare(
    `200 features, seed ${SEEDS[0]}, -j 16, 5 s gate`,
    await buildTime(features, 16, { files: { 'checks/_project.sh': 'sleep 5' } }),
    features,
    16,
    5,
  );
}

export async function machines() {
  const cluster = await Cluster.start();
  try {
    for (const name of ['a', 'b', 'c', 'd']) await cluster.worker(name, { args: ['-j', '4'] });
    const features = graph(SEEDS[0], 64, 10, 30);
    compare(
      `64 features, seed ${SEEDS[0]}, 4 workers of 4 jobs`,
      await buildTime(features, 16, { flags: cluster.args }),
      features,
      16,
    );
  } finally {
    await cluster.remove();
  }
}
