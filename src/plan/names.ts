/** Every name and word that Pawl knows in a plan. Within a row, the earlier name is preferred. */
const TABLE = {
  id: 'id feature_id story_id task_id test_id',
  title: 'title name feature_name feature summary',
  description: 'description desc goal behavior behaviour user_visible_behavior user_story story task text',
  acceptance: `acceptance acceptance_criteria criteria success_criteria test_criteria acceptance_tests
    definition_of_done steps test_steps verification verification_steps test assertions`,
  kind: 'kind',
  priority: 'priority',
  dependsOn: 'depends_on dependencies depends deps blocked_by',
  passes: 'passes',
  status: 'status state complete completed done passed passing pass implemented',

  steps: 'steps test_steps verification_steps',
  lists: 'features stories tasks feature_list',
  possibleLists: 'items requirements tests test_cases issues tickets backlog todos',
  groups: 'phases categories epics milestones modules sprints sections groups',
  otherLists: `subtasks risks personas decisions questions open_questions changelog history sessions notes non_goals
    out_of_scope future_features removed_features excluded_features`,
  bookkeeping: 'created_at updated_at completed_at started_at assignee',
  criterionLabels: 'id type category notes evidence order index',

  nothing: 'none n/a - tbd',
  done: `true yes 1 done complete completed pass passes passed passing finished implemented verified shipped merged
    closed resolved 完成 已完成 通过`,
  notDone: `false no 0 pending todo open new planned backlog draft ready queued proposed not_started not_done
    not_implemented incomplete untested in_progress wip doing started active partial review in_review needs_review
    testing spec_ready fail fails failed failing blocked locked deferred on_hold paused skipped
    未开始 未完成 待办 进行中`,
  cancelled: 'cancelled canceled wont_do wont_fix',
} as const;

/** The words for each priority, from 0 on. */
export const PRIORITIES = [
  ['critical', 'highest', 'urgent', 'blocker'],
  ['high', 'must', 'musthave'],
  ['medium', 'normal', 'should', 'shouldhave'],
  ['low', 'could', 'couldhave', 'nicetohave'],
  ['lowest'],
];

const FIELDS = [
  'id',
  'title',
  'description',
  'acceptance',
  'kind',
  'priority',
  'dependsOn',
  'passes',
  'status',
] as const;
export type Field = (typeof FIELDS)[number];

/** Drops letter case and separators, so that `dependsOn` is `depends_on` and `✅ Done` is `done`. */
export function fold(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

export const NAMES = Object.fromEntries(
  Object.entries(TABLE).map(([row, names]) => [row, names.split(/\s+/).map(fold)]),
) as Record<keyof typeof TABLE, string[]>;

export const FIELD_BY_NAME: ReadonlyMap<string, Field> = new Map(
  FIELDS.flatMap((field) => NAMES[field].map((name) => [name, field])),
);
