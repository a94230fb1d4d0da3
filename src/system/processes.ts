/**
 * Finds processes by a variable in their environment. Unlike a process group or a parent, that mark survives
 * `nohup`, `setsid` and a double fork. Linux has /proc; elsewhere `ps` and `lsof` say the same.
 */
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { killQuietly } from './child.ts';

const LINUX = process.platform === 'linux';
const LISTENING = '0A';

/** The live processes that have `mark` (`NAME=value`) in their environment, or are in the process group `group`. */
export function findProcesses(mark: string, group?: number): number[] {
  const found = LINUX
    ? readdirSync('/proc')
        .map(Number)
        .filter((pid) => pid && (isMarked(pid, mark) || (group && isLiveMember(pid, group))))
    : [
        ...lines('ps', ['-AEww', '-o', 'pid=,command=']).filter((line) => `${line} `.includes(` ${mark} `)),
        // On macOS, `ps` is setuid, and cannot run inside the sandbox.
        ...(group ? lines('pgrep', ['-g', String(group)]) : []),
      ].map((line) => Number.parseInt(line));
  return [...new Set(found)].filter((pid) => pid > 1 && pid !== process.pid && pid !== process.ppid);
}

/** Kills until none is left, since a dying process may still fork. */
export async function endProcesses(mark: string, group?: number): Promise<void> {
  for (let round = 0; round < 200; round++) {
    const pids = findProcesses(mark, group);
    if (pids.length === 0) return;
    pids.forEach(killQuietly);
    await sleep(5);
  }
}

/** A number that changes whenever these processes, or children that they have waited for, use the processor. */
export function processorTime(pids: number[]): number {
  const times = LINUX
    ? pids.flatMap((pid) => statOf(pid).slice(11, 15))
    : lines('ps', ['-o', 'time=', '-p', pids.join()]).map((time) => time.replace(/\D/g, ''));
  return times.reduce((sum, time) => sum + Number(time), 0);
}

export function commandsOf(pids: number[]): string[] {
  if (!LINUX) return lines('ps', ['-o', 'command=', '-p', pids.join()]);
  return pids.map((pid) => read(`/proc/${pid}/cmdline`).replaceAll('\0', ' '));
}

export function listeningPorts(pids: number[]): number[] {
  if (!LINUX) {
    const names = lines('lsof', ['-aP', '-p', pids.join(), '-iTCP', '-sTCP:LISTEN', '-Fn']);
    return [...new Set(names.flatMap((name) => /^n.*:(\d+)$/.exec(name)?.[1] ?? []).map(Number))];
  }
  const descriptors = pids.flatMap((pid) =>
    (whileAlive(() => readdirSync(`/proc/${pid}/fd`)) ?? []).map((fd) => `/proc/${pid}/fd/${fd}`),
  );
  const open = new Set(descriptors.map((path) => whileAlive(() => readlinkSync(path))));
  const sockets = ['tcp', 'tcp6'].flatMap((table) => read(`/proc/net/${table}`).split('\n'));
  const ports = sockets
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields[3] === LISTENING && open.has(`socket:[${fields[9]}]`))
    .map((fields) => Number.parseInt(fields[1]!.split(':')[1]!, 16));
  return [...new Set(ports)];
}

export function processesNamed(name: string): { command: string; cwd: string }[] {
  if (!LINUX) {
    const listing = lines('lsof', ['-a', '-c', `/^${name}$/`, '-d', 'cwd', '-Fpn']).join('\n');
    return Array.from(listing.matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)/gm), ([, pid, cwd]) => ({
      command: lines('ps', ['-o', 'command=', '-p', pid!]).join(' '),
      cwd: cwd!,
    }));
  }
  return readdirSync('/proc')
    .filter((pid) => Number(pid) && read(`/proc/${pid}/comm`) === `${name}\n`)
    .map((pid) => ({
      command: read(`/proc/${pid}/cmdline`).replaceAll('\0', ' '),
      cwd: whileAlive(() => readlinkSync(`/proc/${pid}/cwd`)) ?? '',
    }));
}

/** As it was when the process started. Only Linux tells. */
export function environmentOf(pid: number): Record<string, string> {
  const entries = read(`/proc/${pid}/environ`).matchAll(/([^\0=]+)=([^\0]*)/g);
  return Object.fromEntries(Array.from(entries, ([, name, value]) => [name!, value!]));
}

function isMarked(pid: number, mark: string): boolean {
  return `\0${read(`/proc/${pid}/environ`)}`.includes(`\0${mark}\0`);
}

function isLiveMember(pid: number, group: number): boolean {
  const [state, , processGroup] = statOf(pid);
  return state !== 'Z' && Number(processGroup) === group;
}

/** The fields of /proc/PID/stat after the name, which may hold spaces. */
function statOf(pid: number): string[] {
  const stat = read(`/proc/${pid}/stat`);
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

function read(path: string): string {
  return whileAlive(() => readFileSync(path, 'utf8')) ?? '';
}

/** Anything under /proc can vanish between two calls. */
function whileAlive<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

function lines(command: string, args: string[]): string[] {
  return (spawnSync(command, args, { encoding: 'utf8', maxBuffer: Infinity }).stdout ?? '').split('\n');
}
