import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAgent } from '../agents/load.ts';
import type { Ending, SessionJob, SessionResult } from '../protocol/job.ts';
import { AGENT_MARK, type Assignment, type ModelRoute } from '../protocol/messages.ts';
import { messageOf } from '../system/errors.ts';
import { emptyFolder } from '../system/files.ts';
import { forward, portOf } from '../system/sockets.ts';
import { excerpt } from '../system/text.ts';
import { App } from './app.ts';
import { browserFolder } from './browser-tools.ts';
import { placeFiles } from './furnish.ts';
import { readReport } from './report.ts';
import { startServers } from './servers.ts';
import { Transcript } from './transcript.ts';
import { Watchdog } from './watchdog.ts';
import { Workbench } from './workbench.ts';

export async function runSessionJob(assignment: Assignment<SessionJob>): Promise<SessionResult> {
  const { job, signal } = assignment;
  const app = await App.for(assignment);
  const bench = new Workbench(assignment, app);
  try {
    await bench.restartApp();
    if (app.state.kind === 'failed') assignment.send({ type: 'app-failed', detail: app.state.detail });
    const trial = job.unlessPasses ? await bench.tryCheck(job.unlessPasses) : undefined;
    if (signal.aborted) return { ending: { kind: 'interrupted' } };
    if (trial?.status === 'passed') return { ending: { kind: 'needless' } };

    const sections = [job.prompt, `## The app\n\n${bench.describeApp()}`];
    // The initializer chooses packages, whose latest versions often need a newer Node.
    if (job.role === 'initializer') sections.push(`This machine has Node ${process.versions.node}.`);
    if (trial) sections.push(`${trial.file} does not pass yet:\n\n${excerpt(trial.output, 1000)}`);
    const ending = await runAgent(assignment, bench, `${sections.join('\n\n')}\n`);
    return { ending, report: readReport(bench.reportFile) };
  } finally {
    await app.close();
    bench.effects.removeGenerated();
  }
}

async function runAgent(assignment: Assignment<SessionJob>, bench: Workbench, prompt: string): Promise<Ending> {
  const { job, provisions, emit } = assignment;
  const mark = join(provisions.scratch, AGENT_MARK);
  const transcript = new Transcript(emit);
  const watchdog = new Watchdog(job, assignment.signal, { mark: `PAWL_AGENT=${mark}`, workspace: bench.workspace });
  const [agent, tools, modelEnv] = await Promise.all([
    loadAgent(job.agent.name),
    startServers(assignment, bench),
    // One long tool call can stream for minutes before the agent says a word.
    openModelRoute(provisions.model, () => watchdog.alive()),
  ]);

  const begin = (text: string): void => {
    writeFileSync(mark, '');
    placeFiles({ files: job.begun ?? [], workspace: provisions.workspace });
    emit({ type: 'agent-started' });
    transcript.record({ kind: 'prompt', text });
    watchdog.start();
  };
  const { attachment } = provisions;
  if (!attachment) begin(prompt);
  const conversation = agent({
    agent: job.agent,
    prompt,
    root: provisions.root,
    workspace: provisions.workspace,
    env: {
      ...bench.app.env,
      ...job.variables,
      PAWL_ROLE: job.role,
      PAWL_FEATURE: job.feature ?? '',
      PAWL_ATTEMPT: String(job.attempt),
      PAWL_REPORT: bench.reportFile,
      PAWL_MCP_CONFIG: tools.configFile,
      PAWL_AGENT: mark,
      ...(job.agent.model && { PAWL_MODEL: job.agent.model }),
    },
    modelEnv,
    handOverAt: job.handOverAt,
    servers: tools.servers,
    browserFolder: emptyFolder(browserFolder(assignment)),
    signal: watchdog.signal,
    record: (entry) => (watchdog.alive(), transcript.record(entry)),
    spent: (figure) => assignment.send({ type: 'agents-figure', figure }),
    alive: (runningTools) => watchdog.alive(runningTools),
    takeNotes: () => {
      const text = assignment.notes
        .splice(0)
        .map((note) => `A note from the person: ${note}`)
        .join('\n');
      if (text) transcript.record({ kind: 'pawl', text });
      return text || undefined;
    },
    attachment: attachment && { ...attachment, begin, offer: () => assignment.send({ type: 'listening' }) },
  }).catch((error: unknown): Ending => ({ kind: 'crashed', detail: messageOf(error) }));

  const ending = await watchdog.oversee(conversation);
  transcript.close();
  return ending;
}

async function openModelRoute(route: ModelRoute | undefined, onBytes: () => void): Promise<Record<string, string>> {
  if (!route) return {};
  const port = portOf(await forward({ host: '127.0.0.1', port: 0 }, { path: route.socket }, onBytes));
  return { [route.urlVariable]: `http://127.0.0.1:${port}${route.path}`, [route.keyVariable]: route.token };
}
