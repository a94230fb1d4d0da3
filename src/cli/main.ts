#!/usr/bin/env node
/** Declares the commands. Each is imported only when it runs, so that `pawl --help` loads nothing else. */
import { Command, CommanderError, InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { version } from '../package.ts';
import { DURATION, parseDuration } from '../system/duration.ts';

function number(text: string): number {
  const value = Number(text.replace(/^\$/, ''));
  if (text.trim() === '' || !Number.isFinite(value)) throw new InvalidArgumentError('Expected a number.');
  return value;
}

function duration(text: string): number {
  if (!DURATION.test(text)) throw new InvalidArgumentError('Expected a duration such as 30s or 5m.');
  return parseDuration(text);
}

const pawl = new Command('pawl')
  .description('Runs coding agents for hours or days, and lands only work that it has proven.')
  .version(version())
  .option('-C, --project-dir <dir>', "the project's folder (default: .)")
  .option('--plan <file>', 'the feature list (default: feature_list.json, then prd.json)')
  .option('--branch <name>', 'build on this branch, and leave your checkout alone')
  .option('--json', 'print JSON')
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('For the options, type: pawl --help')
  .exitOverride();

const noSandbox = new Option('--no-sandbox', 'run agents, the app and the checks with your own rights');
const briefOption = new Option('--brief <path>', 'read the brief from a file or a folder (may be repeated)').argParser(
  (path, earlier: string[] | undefined) => [...(earlier ?? []), path],
);
const issueOption = new Option('--issue <number>', 'take a GitHub issue as the brief').argParser((text) =>
  number(text.replace(/^#/, '')),
);

/** A command that starts sessions. Its type, with every option, is inferred. */
// oxlint-disable-next-line typescript/explicit-function-return-type
function withAgents<Usage extends string>(usage: Usage, description: string) {
  return pawl
    .command(usage)
    .description(description)
    .option('--agent <name>', 'claude, codex, gemini, opencode, or attached for your own (default: claude)')
    .option('--agent-command <cmd>', 'any program as the agent: it gets the prompt on stdin')
    .option('--acp-command <cmd>', 'any Agent Client Protocol server as the agent')
    .option('--model <name>', "the model, by the agent's name for it")
    .option('--budget <usd>', 'the most to spend in this run (default: 100)', number)
    .option('--attempts <n>', 'attempts before a feature is blocked (default: 3)', number)
    .option('--session-timeout <duration>', 'such as 90s or 45m (default: 60m)')
    .option('--idle-timeout <duration>', 'for a session that does nothing (default: 10m)')
    .option('--check-timeout <duration>', 'for one check (default: 2m)')
    .option('--start-timeout <duration>', 'for init.sh (default: 10m, or 30s idle)')
    .option('--reviews <n>', 'rounds of review when everything passes (default: 2)', number)
    .option('--sign-off', 'add a Signed-off-by line to each commit')
    .option('--detach', 'go on in the background once the run has started')
    .addOption(noSandbox);
}

withAgents('run [brief]', 'plan the brief, if there is one, then build until done')
  .addOption(briefOption)
  .addOption(issueOption)
  .option('-j, --jobs <n>', 'sessions at once (default: 1)', number)
  .option('--max-iterations <n>', 'the most coder sessions in this run', number)
  .option('--tidy-every <n>', 'run the tidier after this many landings', number)
  .option('--ui', 'serve the dashboard too')
  .option('--port <n>', "the dashboard's port (default: the project's usual one)", number)
  .option('--queue <url>', 'hand jobs to workers through this Redis')
  .option('--remote <url>', 'the git repository that workers share')
  .option('--trust-claims', 'leave features that are marked done, with no check, unproven')
  .action(async (brief, _, command) =>
    (await import('./commands/run.ts')).runCommand(brief, command.optsWithGlobals()),
  );

withAgents('init [brief]', 'plan only, so that you can read the plan first')
  .addOption(briefOption)
  .addOption(issueOption)
  .action(async (brief, _, command) =>
    (await import('./commands/run.ts')).runCommand(brief, { ...command.optsWithGlobals(), planOnly: true }),
  );

pawl
  .command('status')
  .description('where each feature stands, the spend, and what needs you')
  .action(async () => (await import('./commands/status.ts')).statusCommand(pawl.opts()));

pawl
  .command('verify [ids...]')
  .description('run the checks on HEAD, with no model')
  .option('--junit <file>', 'also write a JUnit report')
  .addOption(noSandbox)
  .action(async (ids, _, command) =>
    (await import('./commands/verify.ts')).verifyCommand(ids, command.optsWithGlobals()),
  );

pawl
  .command('pr')
  .description('push the branch, and open or update its draft pull request')
  .option('--code-only', "leave out Pawl's own files")
  .addOption(noSandbox)
  .action(async (_, command) => (await import('./commands/pr.ts')).prCommand(command.optsWithGlobals()));

pawl
  .command('log [id]')
  .description("the sessions so far, or one feature's transcripts")
  .action(async (id) => (await import('./commands/log.ts')).logCommand(id, pawl.opts()));

pawl
  .command('ui')
  .description('serve the dashboard, and print its URL')
  .option('--port <n>', "the port on loopback (default: the project's usual one)", number)
  .action(async (_, command) => (await import('./commands/ui.ts')).uiCommand(command.optsWithGlobals()));

pawl
  .command('worker')
  .description("carry out jobs from another machine's pawl run --queue")
  .requiredOption('--queue <url>', 'the Redis that the run uses')
  .option('--remote <url>', 'the git repository that the run shares, if this machine reaches it by another URL')
  .option('-j, --jobs <n>', 'sessions at once (default: 1)', number)
  .option('--name <name>', 'what to call this machine (default: its host name)')
  .addOption(noSandbox)
  .action(async (_, command) => (await import('./commands/worker.ts')).workerCommand(command.optsWithGlobals()));

const steering = (): Promise<typeof import('./commands/steer.ts')> => import('./commands/steer.ts');

withAgents('add <text...>', 'have the initializer append features to the plan').action(async (text, _, command) =>
  (await steering()).addCommand(text.join(' '), command.optsWithGlobals()),
);

pawl
  .command('note <text...>')
  .description('tell every later session something')
  .action(async (text) => (await steering()).steerCommand({ type: 'note', text: text.join(' ') }, pawl.opts()));

pawl
  .command('answer <id> <text...>')
  .description("answer a feature's question")
  .action(async (task, text) =>
    (await steering()).steerCommand({ type: 'answer', task, text: text.join(' ') }, pawl.opts()),
  );

pawl
  .command('retry <id>')
  .description('give a blocked or skipped feature fresh attempts')
  .action(async (task) => (await steering()).steerCommand({ type: 'retry', task }, pawl.opts()));

pawl
  .command('skip <id>')
  .description('leave a feature unbuilt')
  .action(async (task) => (await steering()).steerCommand({ type: 'skip', task }, pawl.opts()));

pawl
  .command('withdraw <id>')
  .description('take back a note or an addition, by its id in pawl status, or a stop')
  .action(async (message) => (await steering()).steerCommand({ type: 'withdraw', message }, pawl.opts()));

pawl
  .command('stop')
  .description('finish what is running, then exit')
  .action(async () => (await steering()).steerCommand({ type: 'stop' }, pawl.opts()));

pawl
  .command('doctor')
  .description('check this machine and the project, and say what to fix')
  .option('--agent <name>', 'the agent to check for')
  .option('--agent-command <cmd>', 'check for a command as the agent')
  .option('--acp-command <cmd>', 'check for an Agent Client Protocol server as the agent')
  .option('--model <name>', 'the model to check for')
  .action(async (_, command) => (await import('./commands/doctor.ts')).doctorCommand(command.optsWithGlobals()));

pawl
  .command('demo')
  .description('see the whole loop with a scripted agent, and no key')
  .option('--ui', 'serve the dashboard too')
  .option('--port <n>', "the dashboard's port (default: the project's usual one)", number)
  .addOption(noSandbox)
  .action(async (_, command) => (await import('./commands/demo.ts')).demoCommand(command.optsWithGlobals()));

pawl.commandsGroup('For your own agent, with --agent attached:');

pawl
  .command('skill')
  .description('install the skill that teaches your agent these commands')
  .option('--global', 'in your home folder, for every project')
  .option('--force', 'replace a skill that has another text')
  .action(async (_, command) => (await import('./commands/skill.ts')).skillCommand(command.optsWithGlobals()));

pawl
  .command('next')
  .description('take the next session, and print its prompt')
  .option('--wait <duration>', 'the longest to wait for one (default: 50s)', duration)
  .option('--for-subagent', 'print only the line that sets a fresh agent to work on it')
  .action(async (_, command) => (await import('./commands/next.ts')).nextCommand(command.optsWithGlobals()));

const inSession = (): Promise<typeof import('./commands/session.ts')> => import('./commands/session.ts');

pawl
  .command('prompt <session>')
  .description("print a session's prompt")
  .action(async (session) => (await inSession()).promptCommand(session));

pawl
  .command('exec <session> <command...>')
  .usage('<session> -- <command...>')
  .description("run a command in a session's sandbox")
  .action(async (session, command) => (await inSession()).execCommand(session, command));

pawl
  .command('tool <session> [name] [input]')
  .description("list a session's tools, or call one with JSON (- reads it from stdin)")
  .action(async (session, name, input = '{}') => (await inSession()).toolCommand(session, name, input, pawl.opts()));

pawl
  .command('done <session> [report...]')
  .usage('[options] <session> [kind text]')
  .description('end a session, with a report if there is one')
  .option('--give-back', 'have it offered again, with its work so far')
  .action(async (session, report, _, command) =>
    (await inSession()).doneCommand(session, report, command.optsWithGlobals()),
  );

pawl
  .command('mcp')
  .description('serve next, prompt, exec, tool and done over MCP on stdio')
  .action(async () => (await import('./commands/mcp.ts')).mcpCommand(pawl.opts()));

// A reader such as `head` may leave before Pawl is done, which is no reason to stop a build.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

async function fail(error: unknown): Promise<void> {
  if (error instanceof CommanderError) process.exitCode = error.exitCode && 2;
  else (await import('./failure.ts')).reportFailure(error, pawl.opts().projectDir);
}

// The next run recovers from this as from a kill.
process.on('uncaughtException', (error) => void fail(error).finally(() => process.exit()));
pawl.parseAsync().catch(fail);
