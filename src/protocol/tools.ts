/** The tools that Pawl serves to agents. */
export const TOOLS = ['restart_app', 'run_checks', 'report', 'add_features', 'reopen_feature'] as const;

export type Tool = (typeof TOOLS)[number];

/** Without the server that it comes from. */
export function toolName(tool: string): string {
  return tool.replace(/^mcp__\w+?__/, '');
}
