import { readFileSync } from 'node:fs';
import { shipped } from '../package.ts';
import { GUIDE_FILES, OTHER_NOTES_FILE, projectCheck, PROMPTS_FOLDER } from '../protocol/layout.ts';
import { head, tail } from '../system/text.ts';
import { decode, leftOutSections, ROOM, type PromptInput, type Section } from './briefings/sections.ts';
import { definitionOf } from './roles.ts';

/** A session's prompt: its role's instructions, then its briefing. */
export async function promptFor(input: PromptInput): Promise<string> {
  const { repository, project, resolved, session, state } = input;
  const { role } = session;
  const definition = definitionOf(role, resolved);
  const guideFiles = [...new Set([...GUIDE_FILES, ...GUIDE_FILES.map((file) => repository.fromRoot(file))])];
  const paths = [`${PROMPTS_FOLDER}/${role}.md`, OTHER_NOTES_FILE, ...guideFiles];
  const [extension, otherNotes, ...guides] = await repository.read(paths.map((path) => `${project.commit}:${path}`));

  const sections: Section[] = [
    ['Instructions for this project', decode(extension)],
    [
      'A monorepo',
      repository.folder &&
        `The project is ${repository.folder}, where you start, and where Pawl's files are and run. Change other folders only where its work needs that, and have ${projectCheck(project.checksFolder)} cover the packages that it uses.`,
    ],
    ...guideSections(guideFiles, guides.map(decode)),
    [`The end of ${OTHER_NOTES_FILE}`, role !== 'tester' && tail(decode(otherNotes), ROOM.notes)],
    ...(await definition.briefing(input)),
    ...leftOutSections(input),
    [
      'Answers from the person',
      resolved.task.answers
        .map(({ question, answer }) => `${question && `Q: ${head(question, ROOM.note)}\n`}A: ${answer}`)
        .join('\n\n'),
    ],
    ['Notes from the person', state.notes.map(({ text }) => `- ${text}`).join('\n')],
  ];
  const instructions = (
    session.agent === 'attached' ? definition.prompts.filter((name) => name !== 'session') : definition.prompts
  )
    .map((name) => readFileSync(shipped(`dist/roles/prompts/${name}.md`), 'utf8'))
    .join('\n')
    .replaceAll('checks/', () => `${project.checksFolder}/`)
    .replaceAll('feature_list.json', () => project.planFile);
  const briefing = sections.flatMap(([heading, body]) => (body ? `## ${heading}\n\n${body}` : []));
  return [instructions.trim(), '# Briefing', ...briefing].join('\n\n');
}

function guideSections(files: string[], guides: string[]): Section[] {
  const distinct = guides.map((text, index) => (guides.indexOf(text) === index ? text : ''));
  const fits = distinct.join('').length <= ROOM.wholeGuide;
  const room = fits ? Infinity : ROOM.guide / distinct.filter(Boolean).length;
  return distinct.map((text, index) => {
    const file = files[index]!;
    return [file, text.length > room ? `${head(text, room)}\n\nRead the rest of ${file} before you start.` : text];
  });
}
