/**
 * What Pawl does not take from a session. The list travels in the message of the commit that holds the session's tree,
 * so it outlasts a kill, and comes back from another machine.
 */
import type { LeftOut } from '../protocol/left-out.ts';
import { parseJson } from '../system/json-lines.ts';

export function messageWith(subject: string, leftOut: LeftOut[]): string {
  return [`${subject}\n`, ...leftOut.map((one) => `Pawl-Left-Out: ${JSON.stringify(one)}`)].join('\n');
}

export function leftOutIn(message: string): LeftOut[] {
  return message.split('\n').flatMap((line) => {
    const { path, why, kept } = parseJson<Partial<LeftOut>>(/^Pawl-Left-Out: (.*)/s.exec(line)?.[1] ?? '') ?? {};
    return typeof path === 'string' && typeof why === 'string' ? { path, why, kept: kept === true || undefined } : [];
  });
}
