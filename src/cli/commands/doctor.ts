import { existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { styleText } from 'node:util';
import { payerOf } from '../../agents/credentials.ts';
import type { ProjectOptions } from '../../api/options.ts';
import { requireCommitted, seedsOf } from '../../api/preflight.ts';
import { openProjectFolder } from '../../api/project-folder.ts';
import { readSnapshot } from '../../api/snapshot.ts';
import { verify } from '../../api/verify.ts';
import { planFilesOf } from '../../project/load.ts';
import { writeCommit } from '../../repo/commit.ts';
import { requireGit } from '../../repo/git-version.ts';
import { Repository } from '../../repo/repository.ts';
import { trialFiles } from '../../runners/local/trial.ts';
import { requireChromium, requireSandbox } from '../../sandbox/requirements.ts';
import { describeAgents } from '../../settings/agents.ts';
import { messageOf } from '../../system/errors.ts';
import { remove } from '../../system/files.ts';
import { count, plain } from '../../system/text.ts';
import type { Flags } from '../flags.ts';

interface Finding {
  name: string;
  ok: boolean;
  text: string;
}

export async function doctorCommand({
  json,
  ...flags
}: Flags & { agent?: string; agentCommand?: string }): Promise<void> {
  const options = flags as ProjectOptions;
  const { env } = process;
  const findings: Finding[] = [];
  const examine = async (name: string, look: () => string | Promise<string>): Promise<void> => {
    const finding = await Promise.resolve()
      .then(look)
      .then(
        (text) => ({ name, ok: true, text }),
        (error: unknown) => ({ name, ok: false, text: messageOf(error) }),
      );
    findings.push(finding);
    if (!json) console.log(line(finding));
  };

  await examine('git', () => requireGit(env));
  await examine(
    'sandbox',
    () => (requireSandbox(env), process.platform === 'linux' ? 'bubblewrap starts' : 'untested on this system'),
  );
  await examine('browser', () => requireChromium(env));
  if (findings.every(({ ok }) => ok)) await examine('trial', trial);
  await examine('agent', async () =>
    describeAgents((await openProjectFolder(options)).settings, env, (agent) => payerOf(agent, env)).join('\n'),
  );
  await examine('project', () => describeProject(options));

  const ok = findings.every((finding) => finding.ok);
  if (json) console.log(JSON.stringify({ ok, findings }));
  process.exitCode = ok ? 0 : 2;
}

async function trial(): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), 'pawl-doctor-'));
  try {
    const repository = await Repository.create(join(folder, 'project'), process.env);
    await writeCommit(repository, { message: 'A trial', parents: [], edits: trialFiles('checks'), ref: 'HEAD' });
    const environment = { ...process.env, XDG_CACHE_HOME: join(folder, 'cache') };
    const { passed, verdicts } = await verify({ projectDir: repository.root, environment });
    if (!passed) throw new Error(verdicts[0]!.output);
    return 'a browser check passes in the sandbox';
  } finally {
    remove(folder);
  }
}

async function describeProject(options: ProjectOptions): Promise<string> {
  const folder = await openProjectFolder(options);
  if (!planFilesOf(folder.settings).some((file) => existsSync(join(folder.directory, file))))
    return `no plan in ${folder.directory} yet`;
  const snapshot = await readSnapshot(options);
  // For a folder with a plan and no commit, this throws what `pawl run` would.
  if (snapshot.project.unborn) await seedsOf(folder, {});
  if (snapshot.repository) await requireCommitted(snapshot, snapshot.repository, snapshot.project);
  return `${count(snapshot.project.plan!.features.length, 'feature')} in ${snapshot.project.planFile}`;
}

function line({ name, ok, text }: Finding): string {
  return `${ok ? styleText('green', '✓') : styleText('red', '✗')} ${name.padEnd(8)} ${plain(text).replaceAll('\n', `\n${' '.repeat(11)}`)}`;
}
