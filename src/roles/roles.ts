import type { ResolvedTask } from '../model/task/resolve.ts';
import type { Role } from '../protocol/job.ts';
import type { Tool } from '../protocol/tools.ts';
import { builderBriefing, testerBriefing, type PromptInput, type Section } from './briefing.ts';
import { code, codeAndScaffold, disputedChecks, nothing, ownCheck, type Permission } from './permissions.ts';

export interface RoleDefinition {
  /** Files in `prompts/`, in order. */
  prompts: string[];
  briefing: (input: PromptInput) => Section[];
  tools: Tool[];
  mayChange: Permission;
  /** Why any other change is left out, if there is more to say than that the role may not make it. */
  refusal?: string;
}

const tools: Tool[] = ['restart_app', 'run_checks', 'report'];

/** A ruling is a tester's session on disputed checks. It runs as the tester in settings, events and jobs. */
const DEFINITIONS: Record<Role | 'ruling', RoleDefinition> = {
  initializer: {
    prompts: ['initializer', 'session', 'building'],
    briefing: builderBriefing,
    tools: [...tools, 'add_features'],
    mayChange: codeAndScaffold,
  },
  coder: { prompts: ['coder', 'session', 'building'], briefing: builderBriefing, tools, mayChange: code },
  tester: {
    prompts: ['tester', 'session'],
    briefing: testerBriefing,
    tools,
    mayChange: ownCheck,
    refusal: 'a tester may add only its check, and helpers named after it',
  },
  ruling: {
    prompts: ['dispute', 'session'],
    briefing: testerBriefing,
    tools,
    mayChange: disputedChecks,
    refusal: 'a ruling may change only the disputed checks and the fixture',
  },
  reviewer: {
    prompts: ['reviewer', 'session'],
    briefing: builderBriefing,
    tools: [...tools, 'add_features'],
    mayChange: nothing,
  },
  tidier: { prompts: ['tidier', 'session', 'building'], briefing: builderBriefing, tools, mayChange: code },
};

export function definitionOf(role: Role, { task }: ResolvedTask): Required<RoleDefinition> {
  return { refusal: `the ${role} may not change it`, ...DEFINITIONS[task.next === 'dispute' ? 'ruling' : role] };
}
