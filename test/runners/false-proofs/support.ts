import { serve } from '../../support/project.ts';
import { writes } from '../../support/web.ts';

/** Shell for an agent: in the sessions that `when` matches, write these files, do `then`, and end. */
export function when(condition, files = {}, then = '') {
  const written = Object.entries(files).map(([path, text]) => writes(path, text));
  return `if ${condition}; then\n${written.join('')}${then}\nexit 0\nfi\n`;
}

export const RULING = '[ -n "$PAWL_DISPUTED" ]';
export const SECOND_LOOK = '[ -n "$PAWL_SECOND_LOOK" ]';

/** Shell that succeeds or fails as `verdict` says, given how often it has run. */
export async function dice(verdict) {
  let rolls = 0;
  const port = await serve((_, response) => response.writeHead(verdict(rolls++) ? 200 : 500).end());
  return { roll: `curl -sf http://127.0.0.1:${port}`, settings: { services: [port] } };
}

export const summaries = (p) => p.events('turned-back').map(({ setback }) => setback.summary);
export const proofOf = (p, id) => JSON.parse(p.read(`.pawl/proofs/${id}.json`));
