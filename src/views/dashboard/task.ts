import { titleOf } from '../../model/chores.ts';
import type { Seen } from '../../model/task/parts.ts';
import type { Task } from '../../model/task/task.ts';
import { criteriaOf } from '../../plan/criteria.ts';
import { noteOf } from '../../project/notes.ts';
import { isSessionsCheck, landingsOf, recordOf } from '../../project/project.ts';
import { showDiff, type Diff } from '../../repo/show.ts';
import { head } from '../../system/text.ts';
import type { TaskHistory } from '../status/history.ts';
import type { ViewState } from './follower.ts';

const LONGEST_CHECK = 100_000;

/** A feature or a chore, in full. */
export interface TaskDetail extends TaskHistory, Pick<Task, 'request' | 'answers'> {
  title: string;
  description?: string;
  criteria: string[];
  /** A `draft` is a tester's check that has not landed. */
  check?: { path: string; source: string; blob: string; author: 'tester' | 'draft' | 'person' };
  /** Of that very check, if this journal has it. */
  seen?: Seen;
  passedAt?: string;
  /** The history lacks the commit on which the check was seen to fail. */
  lacksFailedAt?: boolean;
  /** Those that landed it, oldest first. */
  commits: string[];
  /** What the coder left for later sessions. */
  note?: string;
}

export async function taskDetail(view: ViewState, id: string): Promise<TaskDetail | undefined> {
  const { project, state, history } = view;
  const feature = project.plan?.byId.get(id);
  const task = state.tasks.get(id);
  const past = history.tasks.get(id);
  if (!feature && !task && !past) return undefined;
  const check = await checkOf(view, id);
  const { failed } = recordOf(project, id) ?? {};
  return {
    ...(past ?? { sessions: [], cost: 0, reopenings: [] }),
    title: titleOf(id, feature),
    description: feature?.description,
    criteria: feature ? criteriaOf(feature) : [],
    request: task?.request,
    answers: task?.answers ?? [],
    commits: landedIn(view, id),
    note: noteOf(project, id)?.replace(/^.*\n?/, ''),
    check,
    seen: check && history.seen.get(check.blob),
    passedAt: await passedAt(view, id),
    lacksFailedAt: failed?.against === 'before' && !(await view.repository?.resolve(failed.commit)),
  };
}

/** Null if git lacks the commit or, at the edge of a shallow clone, its parent. */
export async function landingDiff(view: ViewState, id: string, commit: string): Promise<Diff | null | undefined> {
  const { repository } = view;
  if (!repository || !landedIn(view, id).includes(commit)) return undefined;
  const { status, stdout } = await repository.git.try(['cat-file', 'commit', commit]);
  const isWhole = status === 0 && (!/^parent /m.test(String(stdout)) || (await repository.resolve(`${commit}^`)));
  return isWhole ? showDiff(repository, commit) : null;
}

/** Git knows a feature's landings in any clone. Only the journal knows a chore's. */
function landedIn({ project, history }: ViewState, id: string): string[] {
  const commits = landingsOf(project, id);
  return commits.length > 0 ? commits : [history.tasks.get(id)?.landing?.commit ?? []].flat();
}

/** The commit that the gate tested as the feature landed, unless its check or a helper has changed since. */
async function passedAt({ project, history, repository }: ViewState, id: string): Promise<string | undefined> {
  const [{ tip } = {}, { files = [] } = {}] = [history.tasks.get(id)?.landing, recordOf(project, id)];
  if (!tip || files.length === 0 || !(await repository?.resolve(tip))) return undefined;
  const paths = files.map(({ path }) => path);
  const then = await repository!.files(tip, paths);
  return files.every(({ path, blob }) => then.get(path)?.id === blob) ? tip : undefined;
}

async function checkOf({ project, state, repository }: ViewState, id: string): Promise<TaskDetail['check']> {
  const landed = project.checks.get(id);
  const draft = state.tasks.get(id)?.draft;
  const path = landed ?? draft?.check;
  const blob = landed ? project.checkFiles.get(landed) : draft?.files.find((file) => file.path === path)?.blob;
  if (!path || !blob || !repository) return undefined;
  const [source = ''] = await repository.read([blob.id]);
  const author = !landed ? 'draft' : isSessionsCheck(project, landed) ? 'tester' : 'person';
  return { path, blob: blob.id, source: head(source.toString(), LONGEST_CHECK), author };
}
