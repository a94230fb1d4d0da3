import type { Session } from '../agent.ts';

/** A hosted session's prompt, between what an agent outside the sandbox has to know besides. */
export function attachedPrompt({ prompt, workspace, attachment }: Session, tools: string): string {
  const { session } = attachment!;
  return `# Pawl session ${session}

Your workspace is ${workspace}

- Read and edit the files there with your own tools, by their full paths. Leave every other folder alone, the person's own copy of the project too.
- Run everything else in the session's sandbox, git and package managers included: \`pawl exec ${session} -- npm test\`. For pipes and variables: \`pawl exec ${session} -- bash -c 'curl -s $APP_URL | head'\`. The app can be reached only from there.
- Call the tools that are listed at the end like this: \`pawl tool ${session} run_checks '{"ids": ["ID"]}'\`. Give \`-\` in place of the JSON to read it from standard input. A tool may take minutes, so allow for that. A picture is saved as a file for you to look at.
- Wherever you are told to end your turn, run \`pawl done ${session}\`. With a report, that is \`pawl done ${session} KIND 'text'\`. Nobody answers, but a note from the person may come with a command's output.

${prompt}
## Tools

${tools}

Your last command is \`pawl done ${session}\`. Until then, Pawl waits.
`;
}
