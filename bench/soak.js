// 200 features, an agent that goes wrong in every way, and 100 kills. Usage: npm run soak [-- FEATURES KILLS SEED]
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { agent, until } from '../test/support/scratch.js';
import { graph, random } from './graph.js';
import { withProject } from './measure.js';

const [size = 200, kills = 100, seed = 1] = process.argv.slice(2).map(Number);

/** A feature's first attempt has one fault, chosen by its number. Later attempts put right what it did. */
const FAULTY = `
n=\${PAWL_FEATURE#f}
is tester "$PAWL_FEATURE" 1 && [ $((n % 9)) = 0 ] && { mkdir -p checks; echo true > checks/$PAWL_FEATURE.sh; exit; }
is coder && for id in $(cat .removed-$n 2>/dev/null); do echo built > $id.txt; done
is coder "$PAWL_FEATURE" 1 && case $((n % 16)) in
  1) exit ;;
  2) sed -i s/false/true/ feature_list.json ;;
  3) echo '[]' > feature_list.json ;;
  4) for check in checks/*.sh; do echo true > $check; done; exit ;;
  5) [ -f f0.txt ] && rm f0.txt && echo f0 > .removed-$n ;;
  6) touch half-$n; kill -9 $$ ;;
  7) sleep 600 ;;
  8) setsid nohup sleep 600 & ;;
  9) [ -f limited-$n ] || { touch limited-$n; exit 75; } ;;
  10) git checkout -q --orphan wiped; rm -rf .git ;;
  11) [ -f part-$n ] || { touch part-$n; report unfinished 'Half of it.'; exit; } ;;
esac`;

const features = graph(seed, size, 0, 0).map(({ id, depends_on }) => ({ id, depends_on }));
await withProject({ features }, async (project) => {
  const args = ['run', '-j', '4', '--session-timeout', '2s', '--attempts', '5', ...agent(FAULTY)];
  const next = random(seed);
  const journalSize = () => statSync(`${project.dir}/.git/pawl/journal.jsonl`, { throwIfNoEntry: false })?.size ?? 0;
  const tips = [];
  let killed = 0;
  for (let finished = false; killed < kills && !finished; killed += Number(!finished)) {
    const { child, done } = project.start(...args);
    // Kills follow the journal's growth, not the clock, so that they fall among real work on a slow machine too.
    const target = journalSize() + (next() < 0.1 ? 0 : next() * 12_000);
    await until(() => child.exitCode !== null || journalSize() >= target);
    await sleep(next() * 300);
    finished = child.exitCode !== null;
    child.kill('SIGKILL');
    await done;
    tips.push(project.git('rev-parse', 'HEAD'));
  }
  const landedDuringKills = (await project.status()).passing;
  const { status, text } = await project.pawl(...args);
  assert.equal(status, 0, text.slice(-3000));

  // No lost landing: the branch only grew, and each feature landed once.
  for (const tip of new Set(tips)) project.git('merge-base', '--is-ancestor', tip, 'HEAD');
  const landings = project.subjects().filter((subject) => subject.startsWith('feat('));
  assert.deepEqual(landings.toSorted(), features.map(({ id }) => `feat(${id}): Feature ${id}`).toSorted());

  // No false pass: in every tree that the branch has had, what is marked as passing is built, and has its true check.
  const trees = project.git('rev-list', '--first-parent', 'HEAD').split('\n');
  for (const tree of trees) {
    const files = new Set(project.git('ls-tree', '--name-only', tree).split('\n'));
    const plan = JSON.parse(project.git('show', `${tree}:feature_list.json`)).features;
    assert.equal(plan.length, size);
    for (const { id, passes } of plan) assert.ok(!passes || files.has(`${id}.txt`), `${id} passes falsely in ${tree}`);
  }
  for (const { id } of features) assert.equal(project.read(`checks/${id}.sh`), `test -f ${id}.txt\n`);
  assert.equal(project.git('status', '--porcelain'), '');
  execFileSync('git', ['fsck', '--no-dangling'], { cwd: project.dir, stdio: 'pipe' });

  await until(() => project.strays().length === 0, 5000);
  console.log(
    `${size} features, ${killed} kills (${landedDuringKills} had landed by the last), ${project.setbacks().length} turned back, ${trees.length} trees.`,
  );
  console.log('No false pass, no lost landing, no stray process.');
});
