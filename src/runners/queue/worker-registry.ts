/** Who is there to take jobs. Every version of Pawl reads and writes this key, so its form must never change. */
import type { Redis } from 'ioredis';
import * as z from 'zod';
import { version } from '../../package.ts';
import { parseJson } from '../../system/json-lines.ts';
import { listed, oneLine } from '../../system/text.ts';
import { PREFIX } from './protocol.ts';

const WORKER_REGISTRY = `${PREFIX}:workers`;
const PRESENT_SECONDS = 6;

const label = z.string().transform((text) => oneLine(text, 60));
const workerSchema = z.object({ id: z.string(), machine: label, version: label });
export type RegisteredWorker = z.infer<typeof workerSchema>;

export interface Workers {
  machines: string[];
  problem?: string;
}

export async function signIn(redis: Redis, member: RegisteredWorker): Promise<void> {
  const now = await secondsOn(redis);
  await Promise.all([
    redis.zadd(WORKER_REGISTRY, now + PRESENT_SECONDS, JSON.stringify(member)),
    redis.zremrangebyscore(WORKER_REGISTRY, 0, now),
  ]);
}

export async function signOut(redis: Redis, member: RegisteredWorker): Promise<void> {
  await redis.zrem(WORKER_REGISTRY, JSON.stringify(member));
}

export async function readRegistry(redis: Redis): Promise<Workers> {
  const entries = await redis.zrangebyscore(WORKER_REGISTRY, await secondsOn(redis), '+inf');
  const members = entries.flatMap((entry) => workerSchema.safeParse(parseJson(entry)).data ?? []);
  const own = version();
  const machines = members.flatMap((member) => (member.version === own ? member.machine : [])).sort();
  const others = members.flatMap((member) => (member.version === own ? [] : `${member.machine} has ${member.version}`));
  if (others.length > 0) {
    const problem = `A worker of another version takes no jobs: ${listed(others.sort())}, and this run has ${own}.`;
    return { machines, problem };
  }
  if (machines.length > 0) return { machines };
  return { machines, problem: 'No worker is connected. To start one, type: pawl worker --queue URL' };
}

/** The one clock that all machines share. */
async function secondsOn(redis: Redis): Promise<number> {
  return Number((await redis.time())[0]);
}
