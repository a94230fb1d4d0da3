/** The names of Pawl's files in a user's project. */
import { hash } from 'node:crypto';

export const BRIEF_FILE = 'app_spec.txt';
export const NOTES_FILE = 'claude-progress.txt';
export const INIT_FILE = 'init.sh';
export const SETTINGS_FILE = 'pawl.json';
export const PROMPTS_FOLDER = '.pawl';
export const PROOFS_FOLDER = '.pawl/proofs';
export const REPLAY_FILE = '.pawl/replay.mjs';
export const PLAN_FILES = ['feature_list.json', 'prd.json'] as const;
export const GUIDE_FILES = ['AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md'] as const;
/** Where Ralph and its kin keep their notes. */
export const OTHER_NOTES_FILE = 'progress.txt';

const LONGEST_STEM = 100;

export function projectCheck(folder: string): string {
  return `${folder}/_project.sh`;
}

/** The project's own check, and whatever else an initializer puts beside it. No feature's file is named so. */
export function isProjectFile(folder: string, path: string): boolean {
  return path.startsWith(`${folder}/_`);
}

export function teardownFile(folder: string): string {
  return `${folder}/_teardown.sh`;
}

export function fixturesFile(folder: string): string {
  return `${folder}/fixtures.ts`;
}

/** The record of shared files among the checks is kept under this id, which no feature can have. */
export const SCAFFOLD = 'pawl:project';

export function proofFile(id: string): string {
  return `${PROOFS_FOLDER}/${id === SCAFFOLD ? '_project' : stemOf(id)}.json`;
}

/** A file from which some agent program takes standing instructions. */
export function isGuide(path: string): boolean {
  return /(^|\/)((AGENTS|CLAUDE|GEMINI)(\.\w+)?\.md$|\.(claude|codex|cursor|agents|opencode)\/|\.cursorrules$)/i.test(
    path,
  );
}

export function isBrowserCheck(file: string): boolean {
  return file.endsWith('.spec.ts');
}

/** An id as part of a file name. No two ids share one, and none is a path, an option, hidden, or `_project`. */
export function stemOf(id: string): string {
  const stem = id.replace(/^[._-]|[^\p{L}\p{N}._-]/gu, percentEncode);
  if (Buffer.byteLength(stem) <= LONGEST_STEM) return stem;
  return `${Array.from(stem).slice(0, 20).join('')}%${hash('sha256', id).slice(0, 16)}`;
}

/** A task as part of a ref's name, where dots have meanings too. A chore's starts with an underscore. */
export function refNameOf(id: string): string {
  return id.startsWith('pawl:') ? `_${refNameOf(id.slice('pawl:'.length))}` : stemOf(id).replaceAll('.', percentEncode);
}

/** Where a feature's check may be, in order of preference. A person may also spell out an id that has spaces. */
export function checkFilesOf(folder: string, id: string): string[] {
  const stem = stemOf(id);
  const named = (name: string): string[] => [`${folder}/${name}.spec.ts`, `${folder}/${name}.sh`];
  return stem === id || /^_|[/%]/.test(id) ? named(stem) : [...named(stem), ...named(id)];
}

export function isLockfile(path: string): boolean {
  return /(^|\/)([\w.-]+\.lockb?|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum)$/.test(path);
}

/** Folders of installed dependencies, at any depth. They stay in a workspace between jobs, and never land. */
export const DEPENDENCY_FOLDERS = ['node_modules', '.venv', 'venv'];

function percentEncode(text: string): string {
  return Buffer.from(text).toString('hex').toUpperCase().replace(/../g, '%$&');
}

/** In bytes. A brief of this size is some 125,000 tokens, and a session needs room beside it. */
export const LARGEST_BRIEF = 500_000;
