import { Project } from '../test/support/scratch.js';

export async function withProject(contents, use) {
  const project = new Project().fill(contents);
  try {
    return await use(project);
  } finally {
    await project.remove();
  }
}

/** Wall seconds for a command that has to succeed. */
export async function timed(start) {
  const began = performance.now();
  const { status, text } = await start();
  if (status !== 0) throw new Error(`Exit status ${status}:\n${text?.slice(-3000)}`);
  return (performance.now() - began) / 1000;
}

export async function medianOf(times, measure) {
  const values = [];
  while (values.length < times) values.push(await measure());
  return values.sort((a, b) => a - b)[times >> 1];
}

/** Seconds that each step of a kind took, in order. */
export function stepTimes(project, kind) {
  const ends = new Map(project.events('step-ended').map(({ step, at }) => [step, at]));
  return project
    .events('step-started')
    .flatMap((event) => (event.kind === kind ? (ends.get(event.step) - event.at) / 1000 : []));
}

export function report(label, ...figures) {
  console.log(`  ${label.padEnd(44)} ${figures.join(', ')}`);
}

export const s = (seconds) => `${seconds.toFixed(1)} s`;
export const ms = (seconds) => `${Math.round(seconds * 1000)} ms`;
export const times = (ratio) => `${ratio.toFixed(2)}x`;
