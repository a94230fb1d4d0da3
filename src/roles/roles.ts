import { SETUP } from '../model/chores.ts';
import { dutyOf, testsOf } from '../model/task/next.ts';
import type { Duty } from '../model/task/parts.ts';
import type { ResolvedTask } from '../model/task/resolve.ts';
import type { Role } from '../protocol/job.ts';
import type { Tool } from '../protocol/tools.ts';
import { builderBriefing } from './briefings/builder.ts';
import { reviewerBriefing } from './briefings/reviewer.ts';
import type { PromptInput, Section } from './briefings/sections.ts';
import { testerBriefing } from './briefings/tester.ts';
import {
  checksThatWereRead,
  code,
  codeAndScaffold,
  disputedChecks,
  nothing,
  ownCheck,
  type Permission,
} from './permissions.ts';

export interface RoleDefinition {
  /** Files in `prompts/`, in order. */
  prompts: string[];
  briefing: (input: PromptInput) => Section[] | Promise<Section[]>;
  tools: Tool[];
  mayChange: Permission;
  /** Why any other change is left out, if there is more to say than that the role may not make it. */
  refusal?: string;
}

const tools: Tool[] = ['restart_app', 'run_checks', 'report'];

/** The tester has a row for each of its duties, and the initializer one for setting up a project that has a plan. */
const DEFINITIONS: Record<Exclude<Role, 'tester'> | Duty | 'setup', RoleDefinition> = {
  initializer: {
    prompts: ['initializer', 'scaffold', 'session', 'building'],
    briefing: builderBriefing,
    tools: [...tools, 'add_features'],
    mayChange: codeAndScaffold,
  },
  setup: {
    prompts: ['setup', 'scaffold', 'session', 'building'],
    briefing: builderBriefing,
    tools,
    mayChange: codeAndScaffold,
  },
  coder: { prompts: ['coder', 'session', 'building'], briefing: builderBriefing, tools, mayChange: code },
  check: {
    prompts: ['tester', 'checks', 'session'],
    briefing: testerBriefing,
    tools,
    mayChange: ownCheck,
    refusal: 'a tester may add only its check, helpers named after it, and new tests',
  },
  ruling: {
    prompts: ['dispute', 'checks', 'session'],
    briefing: testerBriefing,
    tools,
    mayChange: disputedChecks,
    refusal: 'a ruling may change only the disputed checks and helpers',
  },
  'second-look': {
    prompts: ['second-look', 'checks', 'session'],
    briefing: testerBriefing,
    tools,
    mayChange: checksThatWereRead,
    refusal: 'a second look may change only the checks that it is about, and helpers named after them',
  },
  tests: { prompts: ['changed-tests', 'session'], briefing: testerBriefing, tools, mayChange: nothing },
  reviewer: {
    prompts: ['reviewer', 'session'],
    briefing: reviewerBriefing,
    tools: [...tools, 'add_features', 'reopen_feature'],
    mayChange: nothing,
  },
  tidier: { prompts: ['tidier', 'session', 'building'], briefing: builderBriefing, tools, mayChange: code },
};

export function definitionOf(role: Role, resolved: ResolvedTask): Required<RoleDefinition> {
  const row = role === 'tester' ? (dutyOf(resolved) ?? 'check') : resolved.id === SETUP ? 'setup' : role;
  const definition = { refusal: `the ${role} may not change it`, ...DEFINITIONS[row] };
  if (row === 'check' && resolved.chore) definition.prompts = ['chore-tester', 'session'];
  // A feature's own tester gives the verdict on changed tests too, which saves a session.
  const isAsked = row === 'check' && testsOf(resolved) === 'failing';
  return isAsked ? { ...definition, prompts: definition.prompts.toSpliced(-1, 0, 'changed-tests') } : definition;
}
