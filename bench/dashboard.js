// How soon the dashboard shows a large project.
import { execFileSync, spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { JOURNAL_FORMAT } from '../dist/model/events.js';
import { shipped } from '../dist/package.js';
import { criteriaHash } from '../dist/plan/criteria.js';
import { newRecord, recordText } from '../dist/project/proofs.js';
import { trailersFor } from '../dist/project/trailers.js';
import { findChromium } from '../dist/sandbox/chromium.js';
import { ms, report } from './measure.js';

const EVENTS = 100_000;
const LANDED_SHARE = 0.8;
const ROUNDS = 5;

/** Each with the size of its plan, and with what shows that real content is there. */
const VIEWS = [
  ['overview', 1000, '.chart'],
  ['plan', 1000, '.features a'],
  ['feature?id=F400', 1000, '.moment'],
  ['graph', 1000, '.node'],
  ['graph', 300, '.node'],
];

function planOf(size) {
  return Array.from({ length: size }, (_, index) => ({
    id: `F${index}`,
    title: `A member can do thing number ${index} from the list`,
    depends_on: index === 0 ? [] : [...new Set([`F${Math.floor((index - 1) / 3)}`, `F${index >> 3}`])],
    acceptance: ['The change shows at once', 'It is still there after a reload'],
    passes: index < size * LANDED_SHARE,
  }));
}

/** A stream for git fast-import: the plan, and then a commit for each landing. */
function commitsOf(features) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const commit = (message, files) =>
    `commit refs/heads/main\ncommitter Pawl <pawl@localhost> 0 +0000\n${data(message)}` +
    Object.entries(files)
      .map(([path, text]) => `M 644 inline ${path}\n${data(text)}`)
      .join('');
  const landing = (feature) => {
    const [id, digest, check] = [feature.id, criteriaHash(feature), `checks/${feature.id}.sh`];
    const files = [{ path: check, blob: hash('sha1', 'blob 4\0true'), author: 'tester' }];
    const proof = recordText(newRecord({ id, digest, passed: true, check, files }));
    return commit(`feat(${id})\n\n${trailersFor(id, { criteria: digest })}`, {
      [check]: 'true',
      [`.pawl/proofs/${id}.json`]: proof,
    });
  };
  const plan = commit('Plan', { 'feature_list.json': JSON.stringify({ features }) });
  return (
    plan +
    features
      .filter(({ passes }) => passes)
      .map(landing)
      .join('')
  );
}

function journalOf(features) {
  const landed = features.filter(({ passes }) => passes);
  const commit = '0'.repeat(40);
  const events = landed.flatMap(({ id: task, title }, index) => {
    const step = `step-${index}`;
    const session = { task, role: 'coder', attempt: 1, agent: 'claude', base: commit, commit, ref: `refs/${step}` };
    const chatter = Array.from({ length: Math.ceil(EVENTS / landed.length) - 6 }, (_, turn) =>
      turn % 4 ? { type: 'activity', step, text: `Edit src/feature-${index}.ts` } : { type: 'spent', step, usd: 0.01 },
    );
    return [
      { type: 'step-started', step, kind: 'coder', tasks: [task] },
      { type: 'session-started', step, session },
      ...chatter,
      { type: 'submitted', step, task, work: { base: commit, commit, notes: '' }, dropped: [] },
      { type: 'step-ended', step },
      { type: 'landed', step: `gate-${index}`, task, title, commit, tip: commit, evidence: [], judged: [] },
      { type: 'progress', total: features.length, passing: index + 1, claimed: 0 },
    ];
  });
  const started = { type: 'run-started', format: JOURNAL_FORMAT, billing: [], limits: { jobs: 1, attempts: 3 } };
  const start = Date.now() - EVENTS * 1000;
  return [started, ...events].map((event, index) => `${JSON.stringify({ ...event, at: start + index * 1000 })}\n`);
}

function generate(folder, size) {
  const features = planOf(size);
  execFileSync('git', ['init', '--quiet', '--initial-branch=main', folder]);
  execFileSync('git', ['-C', folder, 'fast-import', '--quiet'], { input: commitsOf(features) });
  mkdirSync(join(folder, '.git/pawl'));
  writeFileSync(join(folder, '.git/pawl/journal.jsonl'), journalOf(features).join(''));
}

/** With a new server and an empty browser cache. */
async function measure(browser, home, size, view, content) {
  const page = await browser.newPage();
  const began = performance.now();
  const args = [shipped('bin/pawl.js'), 'ui', '--json', '-C', join(home, String(size))];
  const server = spawn(process.execPath, args, { env: { PATH: process.env.PATH, HOME: home } });
  try {
    const { url } = JSON.parse(await once(server.stdout, 'data'));
    const start = performance.now() - began;
    await page.goto(`${url}#/${view}`, { waitUntil: 'commit' });
    return { start, paint: await page.evaluate(paintOf, content) };
  } finally {
    server.kill();
    await Promise.all([once(server, 'close'), page.close()]);
  }
}

/** In the page: milliseconds from the navigation to the end of the first frame that has the content. */
async function paintOf(content) {
  do await new Promise(requestAnimationFrame);
  while (!document.querySelector(content));
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now();
}

export async function dashboard() {
  const home = mkdtempSync(join(tmpdir(), 'pawl-bench-'));
  const browser = await chromium.launch({ executablePath: await findChromium(process.env) });
  try {
    for (const size of new Set(VIEWS.map(([, features]) => features))) generate(join(home, String(size)), size);
    for (const [view, features, content] of VIEWS) {
      const rounds = [];
      while (rounds.length < ROUNDS) rounds.push(await measure(browser, home, features, view, content));
      const median = (key) => ms(rounds.map((round) => round[key]).sort((a, b) => a - b)[ROUNDS >> 1] / 1000);
      report(
        `${view}, ${features} features, ${EVENTS} events`,
        `first paint ${median('paint')}`,
        `server start ${median('start')}`,
      );
    }
  } finally {
    await browser.close();
    rmSync(home, { recursive: true, force: true });
  }
}
