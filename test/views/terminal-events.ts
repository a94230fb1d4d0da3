/** Events and statuses for the tests of what is folded from them and shown. */

export function started(more = {}) {
  const limits = { jobs: 1, attempts: 3, budget: 100, sessionTimeout: 3_600_000 };
  return { type: 'run-started', version: '1.0.0', billing: ['claude, billed to KEY'], sandbox: true, limits, ...more };
}

export function session(step, role, task, attempt = 1) {
  return [
    { type: 'step-started', step, kind: role, tasks: [task] },
    {
      type: 'session-started',
      step,
      session: { task, role, attempt, agent: 'claude', metered: true, ref: `refs/pawl/${step}` },
    },
    { type: 'agent-started', step },
  ];
}

export function landed(task, title = `Feature ${task}`) {
  return { type: 'landed', step: 'gate', task, title, commit: 'abcdef0123', evidence: [], judged: [] };
}

export function turnedBack(task, reason, summary = 'It fails.') {
  return { type: 'turned-back', step: 'gate', task, setback: { reason, summary, detail: summary } };
}

export function statusWith(features, more = {}) {
  const having = (state) => features.filter((feature) => feature.state === state).length;
  return {
    planFile: 'feature_list.json',
    total: features.length,
    passing: having('passing'),
    claimed: having('claimed'),
    features: features.map((feature) => ({ title: `Feature ${feature.id}`, ...feature })),
    spent: 0,
    running: false,
    steps: [],
    waiting: [],
    needsYou: [],
    messages: [],
    deniedHosts: [],
    ...more,
  };
}

/** Wide characters, a colour, a window title, a cleared screen and a direction override. */
export const UNRULY = `\u001B[31m${'日本語 🎉 '.repeat(30)}\u001B]0;title\u0007\u001B[2J\r\u202E${'x'.repeat(200)}`;

/** Any control character but a newline, or a direction override. */
export const CONTROLS = /[^\P{Cc}\n]|\u202E/u;
