import { readFileSync } from 'node:fs';
import { shipped } from '../package.ts';
import { fixturesFile, GUIDE_FILES, PROMPTS_FOLDER } from '../protocol/layout.ts';
import type { Repository } from '../repo/repository.ts';
import { head } from '../system/text.ts';
import { leftOutSections, ROOM, type PromptInput, type Section } from './briefing.ts';
import { definitionOf } from './roles.ts';

/** A session's prompt: its role's instructions, then its briefing. */
export async function promptFor(repository: Repository, input: Omit<PromptInput, 'fixtures'>): Promise<string> {
  const { project, resolved, session, state } = input;
  const { role } = session;
  const definition = definitionOf(role, resolved);
  const paths = [`${PROMPTS_FOLDER}/${role}.md`, fixturesFile(project.checksFolder), ...GUIDE_FILES];
  const [extension, fixtures, ...guides] = await repository.read(paths.map((path) => `${project.commit}:${path}`));
  const decode = (blob?: Buffer): string => new TextDecoder().decode(blob).replaceAll('\r\n', '\n').trim();

  const sections: Section[] = [
    ['Instructions for this project', decode(extension)],
    ...guideSections(guides.map(decode)),
    ...definition.briefing({ ...input, fixtures: decode(fixtures) }),
    ...leftOutSections(input),
    [
      'Answers from the person',
      resolved.task.answers
        .map(({ question, answer }) => `${question && `Q: ${head(question, ROOM.note)}\n`}A: ${answer}`)
        .join('\n\n'),
    ],
    ['Notes from the person', state.notes.map((note) => `- ${note}`).join('\n')],
  ];
  const instructions = definition.prompts
    .map((name) => readFileSync(shipped(`dist/roles/prompts/${name}.md`), 'utf8'))
    .join('\n')
    .replaceAll('checks/', () => `${project.checksFolder}/`)
    .replaceAll('feature_list.json', () => project.planFile);
  const briefing = sections.flatMap(([heading, body]) => (body ? `## ${heading}\n\n${body}` : []));
  return [instructions.trim(), '# Briefing', ...briefing].join('\n\n');
}

function guideSections(guides: string[]): Section[] {
  const distinct = guides.map((text, index) => (guides.indexOf(text) === index ? text : ''));
  const room = ROOM.guide / Math.max(1, distinct.filter(Boolean).length);
  return distinct.map((text, index) => {
    const file = GUIDE_FILES[index]!;
    return [file, text.length > room ? `${head(text, room)}\n\nRead the rest of ${file} before you start.` : text];
  });
}
