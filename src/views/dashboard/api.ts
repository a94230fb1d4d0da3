/** What the page may ask for. The page's client is typed from these routes. Ids travel in the query, never the path. */
import { Hono, type ValidationTargets } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { validator } from 'hono/validator';
import * as z from 'zod';
import { steer } from '../../api/steer.ts';
import type { SteeringBody } from '../../model/events.ts';
import { plain } from '../../system/text.ts';
import { readEvidence } from './evidence.ts';
import type { Follower } from './follower.ts';
import { overviewOf } from './overview.ts';
import { sessionDiff, sessionList, sessionOf, transcriptFrom } from './sessions.ts';
import { landingDiff, taskDetail } from './task.ts';

/** The page sends these back. */
const IDS = ['id', 'task'];

const text = z.string();
const byId = taking('query', z.object({ id: text }));
const byCommit = taking('query', z.object({ id: text, commit: text }));
const fromOffset = taking('query', z.object({ id: text, offset: text.regex(/^\d{1,15}$/) }));
const steering = taking(
  'json',
  z
    .discriminatedUnion('type', [
      z.object({ type: z.literal(['add', 'note']), text }),
      z.object({ type: z.literal('answer'), task: text, text }),
      z.object({ type: z.literal(['retry', 'skip']), task: text }),
      z.object({ type: z.literal('stop') }),
      z.object({ type: z.literal('withdraw'), message: text }),
    ])
    .and(z.object({ id: text.max(100).optional() })) satisfies z.ZodType<SteeringBody>,
);

export type Api = ReturnType<typeof apiOf>;

// oxlint-disable-next-line typescript/explicit-function-return-type -- the inferred type is the page's contract
export function apiOf(follower: Follower) {
  return new Hono()
    .get('/overview', async (c) => c.json(shown(overviewOf(await follower.look(), follower.besideRun))))
    .get('/task', byId, async (c) => c.json(shown(await taskDetail(await follower.look(), c.req.valid('query').id))))
    .get('/task/diff', byCommit, async (c) => {
      const { id, commit } = c.req.valid('query');
      return c.json(shown(await landingDiff(await follower.look(), id, commit)));
    })
    .get('/sessions', async (c) => c.json(shown(sessionList(await follower.look()))))
    .get('/session', byId, async (c) => c.json(shown(sessionOf(await follower.look(), c.req.valid('query').id))))
    .get('/session/diff', byId, async (c) =>
      c.json(shown(await sessionDiff(await follower.look(), c.req.valid('query').id))),
    )
    .get('/session/transcript', fromOffset, async (c) => {
      const { id, offset } = c.req.valid('query');
      return c.json(shown(transcriptFrom(await follower.look(), id, Number(offset))));
    })
    .get('/evidence', byId, async (c) => {
      const { pawlFolder } = found((await follower.look()).repository);
      return found(await readEvidence(pawlFolder, c.req.valid('query').id));
    })
    .post('/steer', steering, async (c) => c.json(await steer(c.req.valid('json'), follower.options)));
}

// oxlint-disable-next-line typescript/explicit-function-return-type -- as above
function taking<Target extends keyof ValidationTargets, T>(target: Target, schema: z.ZodType<T>) {
  return validator(target, (value): T => {
    const { data, error } = schema.safeParse(value);
    if (error) throw new HTTPException(400, { message: z.prettifyError(error) });
    return data;
  });
}

/** Without escape codes, which agents and programs leave in any text. */
function shown<T>(value: T | undefined): T {
  const clean = (key: string, one: unknown): unknown =>
    typeof one === 'string' && !IDS.includes(key) ? plain(one) : one;
  return JSON.parse(JSON.stringify(found(value), clean)) as T;
}

function found<T>(value: T | undefined): T {
  if (value === undefined) throw new HTTPException(404, { message: 'This project has nothing by that name.' });
  return value;
}
