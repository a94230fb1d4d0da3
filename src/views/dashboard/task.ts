import { titleOf } from '../../model/chores.ts';
import type { Task } from '../../model/task/task.ts';
import type { Feature } from '../../plan/feature.ts';
import { noteOf } from '../../project/notes.ts';
import { isSessionsCheck, landingsOf } from '../../project/project.ts';
import { showDiff, type Diff } from '../../repo/show.ts';
import { head } from '../../system/text.ts';
import type { TaskHistory } from '../status/history.ts';
import type { ViewState } from './follower.ts';

const LONGEST_CHECK = 100_000;

/** A feature or a chore, in full. */
export interface TaskDetail extends TaskHistory, Pick<Task, 'request' | 'answers'> {
  title: string;
  feature?: Feature;
  /** A `draft` is a tester's check that has not landed. */
  check?: { path: string; source: string; author: 'tester' | 'draft' | 'person' };
  commit?: string;
  /** What the coder left for later sessions. */
  note?: string;
}

export async function taskDetail(view: ViewState, id: string): Promise<TaskDetail | undefined> {
  const { project, state, history } = view;
  const feature = project.plan?.byId.get(id);
  const task = state.tasks.get(id);
  const past = history.tasks.get(id);
  if (!feature && !task && !past) return undefined;
  return {
    ...(past ?? { sessions: [], cost: 0, reopenings: [] }),
    title: titleOf(id, feature),
    feature,
    request: task?.request,
    answers: task?.answers ?? [],
    commit: landedIn(view, id),
    note: noteOf(project.notes, id)?.replace(/^.*\n?/, ''),
    check: await checkOf(view, id),
  };
}

export async function landingDiff(view: ViewState, id: string): Promise<Diff | undefined> {
  const commit = landedIn(view, id);
  return commit && (await view.repository?.resolve(commit)) ? showDiff(view.repository!, commit) : undefined;
}

/** Git knows a feature's landing in any clone. Only the journal knows a chore's. */
function landedIn({ project, history }: ViewState, id: string): string | undefined {
  return landingsOf(project, id).at(-1) ?? history.tasks.get(id)?.landing?.commit;
}

async function checkOf({ project, state, repository }: ViewState, id: string): Promise<TaskDetail['check']> {
  const landed = project.checks.get(id);
  const draft = state.tasks.get(id)?.draft;
  const path = landed ?? draft?.check;
  const blob = landed ? project.checkFiles.get(landed) : draft?.files.find((file) => file.path === path)?.blob;
  if (!path || !blob || !repository) return undefined;
  const [source = ''] = await repository.read([blob.id]);
  const author = !landed ? 'draft' : isSessionsCheck(project, landed) ? 'tester' : 'person';
  return { path, source: head(source.toString(), LONGEST_CHECK), author };
}
