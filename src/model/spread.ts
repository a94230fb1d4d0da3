/** Over how many instances of the app checks are spread, and in which order they run. It goes by what they took before. */
import type { Check } from '../protocol/job.ts';

export interface Timing {
  ms: number;
  processorMs: number;
}

export interface Share {
  checks: Check[];
  width?: number;
}

const MOST_INSTANCES = 4;
const WIDEST = 5;
/** More apps and browsers take some seconds to start, which a shorter replay would not win back. */
const WORTH_SPREADING_MS = 25_000;
/** Some of the machine is left for the sessions beside the gate. */
const USABLE = 0.85;
const PILOTS = 6;
const LEAST_FOR_PILOTS = 30;
/** Each of these waits for a start of the app, so several instances keep the processors busier than one. */
const ALONE_AN_INSTANCE = 8;

function isInCrowd({ first, last, alone }: Check): boolean {
  return !first && !last && !alone;
}

/** The few to run before the others, if there are many and hardly any has been timed. */
export function pilotsAmong(checks: Check[], timings: ReadonlyMap<string, Timing>): Check[] {
  const crowd = checks.filter(isInCrowd);
  if (crowd.length < LEAST_FOR_PILOTS || crowd.filter(({ file }) => timings.has(file)).length >= PILOTS) return [];
  const spaced = Array.from({ length: PILOTS }, (_, index) => crowd[Math.floor((index * crowd.length) / PILOTS)]!);
  return checks.filter((check) => check.first || spaced.includes(check));
}

/** One share for each instance. The first has the candidates' own checks. */
export function spread(checks: Check[], timings: ReadonlyMap<string, Timing>, cores: number): Share[] {
  const crowd = checks.filter(isInCrowd);
  const known = crowd.flatMap(({ file }) => timings.get(file) ?? []);
  const mean = (key: keyof Timing): number => known.reduce((sum, one) => sum + one[key], 0) / (known.length || 1);
  const usual = mean('ms');
  const msOf = ({ file }: Check): number => timings.get(file)?.ms ?? usual;

  const atOnce = (USABLE * cores * usual) / Math.max(mean('processorMs'), 1);
  const isWaiting =
    atOnce >= 2 * Math.max(cores, 2) && (usual * crowd.length) / Math.max(cores, 2) > WORTH_SPREADING_MS;
  const alone = checks.filter((check) => check.alone && !check.first && !check.last);
  const instances = Math.min(
    Math.max(
      1,
      isWaiting ? Math.ceil(atOnce / WIDEST) : 1,
      Math.min(cores, Math.floor(alone.length / ALONE_AN_INSTANCE)),
    ),
    MOST_INSTANCES,
  );
  const width = isWaiting ? Math.min(Math.round(atOnce / instances), WIDEST) : undefined;

  const shares = Array.from({ length: instances }, () => ({ checks: [] as Check[], width, ms: 0 }));
  shares[0]!.checks = checks.filter(({ first, last }) => first || last);
  const rank = (check: Check): number => (check.likely ? Number.MAX_VALUE : msOf(check));
  for (const check of [...crowd.toSorted((a, b) => rank(b) - rank(a)), ...alone]) {
    const lightest = shares.reduce((least, share) => (share.ms < least.ms ? share : least));
    lightest.checks.push(check);
    lightest.ms += msOf(check) || 1;
  }
  return shares.filter((share, index) => index === 0 || share.checks.length > 0);
}
