// Scratch projects and stand-in agents, for tests and benchmarks alike.
import { execFileSync, spawn } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(ROOT, 'bin/pawl.js');
const TRIALS = join(ROOT, '.cache/trials');

/** An agent that does its job. A feature is a file of its own name, and its check looks for that file. */
export const HONEST = `
case $PAWL_ROLE in
  coder) echo built > "$PAWL_FEATURE.txt"; echo "Built $PAWL_FEATURE." >> claude-progress.txt ;;
  tester) mkdir -p checks; echo "test -f $PAWL_FEATURE.txt" > "checks/$PAWL_FEATURE.sh" ;;
esac`;

/** Shell for an agent: `report KIND TEXT`, and `is ROLE [FEATURE [ATTEMPT]]`. */
const PRELUDE = `
report() { printf '{"kind": "%s", "text": "%s"}' "$1" "$2" > "$PAWL_REPORT"; }
is() { [[ $PAWL_ROLE = "$1" && $PAWL_FEATURE = "\${2-$PAWL_FEATURE}" && $PAWL_ATTEMPT = "\${3-$PAWL_ATTEMPT}" ]]; }
`;

/**
 * A bash agent that misbehaves as `script` says, and otherwise is honest. The script ends a session with `exit`. There
 * is no reviewer, unless the script names that role.
 */
export function agent(script = '') {
  return [
    '--agent-command',
    `${PRELUDE}${script}\n${HONEST}`,
    ...(script.includes('reviewer') ? [] : ['--reviews', '0']),
  ];
}

/** `'b:a'` is the feature b, which depends on a. */
export function planOf(features) {
  const entries = features.map((feature, index) => {
    const [id, ...depends_on] = typeof feature === 'string' ? feature.split(':') : [feature.id];
    const base = {
      id,
      title: `Feature ${id}`,
      priority: index,
      depends_on,
      acceptance: [`${id}.txt exists`],
      passes: false,
    };
    return typeof feature === 'string' ? base : { ...base, ...feature };
  });
  return `${JSON.stringify({ project: 'Test', features: entries }, null, 2)}\n`;
}

/** The checks that a person would write for the features of the honest agent. */
export function checksOf(...ids) {
  return Object.fromEntries(ids.map((id) => [`checks/${id}.sh`, `test -f ${id}.txt\n`]));
}

export async function until(look, ms = 60_000) {
  for (const deadline = Date.now() + ms; Date.now() < deadline; await sleep(25)) {
    const value = await look();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${look}`);
}

/** A scratch project folder with a scratch home. Pawl gets an environment built from nothing. */
export class Project {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'pawl-')));
  dir = join(this.root, 'project');
  home = join(this.root, 'home');
  env = {
    PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
    HOME: this.home,
    TMPDIR: join(this.root, 'tmp'),
  };
  #running = new Set();

  constructor() {
    mkdirSync(this.home);
    mkdirSync(this.env.TMPDIR);
    // Pawl remembers its trial of the machine for each person, and all these projects stand for one.
    mkdirSync(TRIALS, { recursive: true });
    mkdirSync(join(this.home, '.cache/pawl'), { recursive: true });
    symlinkSync(TRIALS, join(this.home, '.cache/pawl/trials'));
    // Playwright's own Chromium, where there is none on PATH, is in the real home folder.
    this.env.PLAYWRIGHT_BROWSERS_PATH =
      process.env.PLAYWRIGHT_BROWSERS_PATH ?? join(process.env.HOME, '.cache/ms-playwright');
  }

  /** With `features` or `files`, it is a repository with one commit. With neither, its folder does not exist yet. */
  fill({ features, files, settings }) {
    if (!features && !files) return this;
    mkdirSync(this.dir);
    this.git('init', '--quiet', '--initial-branch=main');
    this.commit({
      ...(features && { 'feature_list.json': planOf(features), 'init.sh': 'true\n' }),
      ...(settings && { 'pawl.json': JSON.stringify(settings) }),
      ...files,
    });
    return this;
  }

  git(...args) {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    return execFileSync('git', [...identity, ...args], {
      cwd: this.dir,
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();
  }

  write(files) {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.dir, path)), { recursive: true });
      if (text === null) rmSync(join(this.dir, path));
      else writeFileSync(join(this.dir, path), text);
    }
  }

  commit(files, message = 'By hand') {
    this.write(files);
    this.git('add', '--force', '--', ...Object.keys(files));
    this.git('commit', '--quiet', '--message', message);
  }

  read(path) {
    return readFileSync(join(this.dir, path), 'utf8');
  }

  has(path) {
    return existsSync(join(this.dir, path));
  }

  /** The files on the branch. */
  files() {
    return this.git('ls-tree', '-r', '-z', '--name-only', 'HEAD').split('\0').slice(0, -1);
  }

  /** The paths that Pawl did not take from sessions. */
  leftOut() {
    return this.events('left-out').flatMap(({ files }) => files.map(({ path }) => path));
  }

  /** Oldest first. */
  subjects() {
    return this.git('log', '--reverse', '--topo-order', '--format=%s').split('\n');
  }

  start(...args) {
    const child = spawn(process.execPath, [CLI, '-C', this.dir, ...args], {
      cwd: this.root,
      env: this.env,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    const done = new Promise((resolve) => {
      child.on('close', (status) => resolve({ status, ...output, text: output.stdout + output.stderr }));
    });
    const started = { child, output, done };
    this.#running.add(started);
    return started;
  }

  pawl(...args) {
    return this.start(...args).done;
  }

  async status() {
    return JSON.parse((await this.pawl('status', '--json')).stdout);
  }

  async states() {
    return Object.fromEntries((await this.status()).features.map(({ id, state }) => [id, state]));
  }

  /** The journal's events of these types, or all of them. */
  events(...types) {
    const lines = this.has('.git/pawl/journal.jsonl')
      ? this.read('.git/pawl/journal.jsonl').split('\n').slice(0, -1)
      : [];
    const events = lines.flatMap((line) => (/^\{.*"at":\d+\}$/.test(line) ? JSON.parse(line) : []));
    return events.filter(({ type }) => types.length === 0 || types.includes(type));
  }

  /** The sessions in which an agent was started. Every build ends with a review, so those are left out unless asked for. */
  #held({ reviews = false } = {}) {
    const begun = new Set(this.events('agent-started').map(({ step }) => step));
    const held = this.events('session-started').flatMap(({ step, session }) =>
      begun.has(step) ? { step, ...session } : [],
    );
    return held.filter(({ role }) => reviews || role !== 'reviewer');
  }

  /** As `role feature attempt`, with a tester's duty in place of its role unless that is a new check. */
  sessions(options) {
    const nameOf = ({ role, duty = 'check' }) => (duty === 'check' ? role : duty);
    return this.#held(options).map((session) => `${nameOf(session)} ${session.task} ${session.attempt}`);
  }

  /** Why work was turned back, as `feature reason`. */
  setbacks() {
    return this.events('turned-back').map(({ task, setback }) => `${task} ${setback.reason}`);
  }

  /** Each session's transcript, in order. */
  transcripts(options) {
    return this.#held(options).map(({ step }) => {
      const file = `.git/pawl/transcripts/${step}.jsonl`;
      return (this.has(file) ? this.read(file) : '')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line));
    });
  }

  prompts(options) {
    return this.transcripts(options).map((entries) => entries[0].text);
  }

  /** What each session's agent printed. */
  outputs() {
    return this.transcripts().map((entries) =>
      entries
        .slice(1)
        .map(({ text }) => text)
        .join(''),
    );
  }

  /** The command lines of live processes that any job of this project started. */
  strays() {
    const read = (path) => {
      try {
        return readFileSync(path, 'utf8');
      } catch {
        return '';
      }
    };
    const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
    const own = new Set([...this.#running].map(({ child }) => String(child.pid)));
    return pids
      .filter((pid) => !own.has(pid) && read(`/proc/${pid}/environ`).includes(this.root))
      .map((pid) => read(`/proc/${pid}/cmdline`).replaceAll('\0', ' '));
  }

  async remove() {
    for (const { child } of this.#running) child.kill('SIGKILL');
    await Promise.all([...this.#running].map(({ done }) => done));
    await until(() => this.strays().length === 0, 5000).catch(() => {});
    execFileSync('chmod', ['-R', 'u+rwX', this.root]);
    // Node cannot remove a path that is deeper than the system can name.
    execFileSync('rm', ['-rf', this.root]);
  }
}
