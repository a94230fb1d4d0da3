/** The things that a task gathers on its way. Events carry them, so their fields are stored. */
import type { ProofRecord } from '../../project/proofs.ts';
import type { Blob } from '../../repo/repository.ts';

/** Enough of a feature to tell whether it is still the same one. */
export interface Wording {
  title: string;
  /** A digest. */
  criteria: string;
}

/** What a tester is there for: a new check, a dispute, further cases, or only a verdict on changed tests. */
export type Duty = 'check' | 'ruling' | 'second-look' | 'tests';

/** A builder's changes. What would conflict between any two candidates is kept apart from the commit. */
export interface Work {
  base: string;
  /** A child of `base` with the changes to the code, or `base` itself if there are none. */
  commit: string;
  notes: string;
  /** The plan as a planning role left it. */
  plan?: Blob;
  /** The features that a reviewer sends back. */
  reopens?: string[];
  /** Its latest session changed the code. */
  edited?: boolean;
  /** The project's own tests, and the scripts and settings for them, that it changes. `cut` leaves out tests that are only edited. */
  tests?: { files: string[]; cut?: string[]; digest: string };
  /** Files whose conflict markers are still there. */
  conflicts?: string[];
  /** No session made it: the feature was claimed, or its check passed already. */
  unearned?: boolean;
  /** Its session was cut short, so the next one goes on from here even on a last attempt. */
  resumable?: boolean;
  alreadyWorks?: boolean;
  /** The coder's case against the checks that this work fails. */
  dispute?: string;
}

export interface CheckFile {
  path: string;
  blob: Blob;
  /** The blob that it replaces. */
  replaces?: string;
}

/** A tester's new check, before it has landed. */
export interface Draft {
  check: string;
  files: CheckFile[];
  criteria: string;
  /** It has to have a case for each criterion. One that 0.1.0 saved does not. */
  split?: boolean;
  /** Tests and helpers that its tester wrote, and was not allowed to. */
  dropped?: string[];
}

/** Testers' changes to checks that exist, in rulings and second looks. */
export interface Repairs {
  files: CheckFile[];
  /** The checks that the changes are meant for. */
  checks: string[];
  /** The person's files, which a ruling tried to change. */
  refused?: string[];
}

/** What was seen of one version of a check. */
export type CheckProof = Pick<
  ProofRecord,
  'id' | 'files' | 'failed' | 'absentAt' | 'split' | 'cases' | 'verdicts' | 'alone'
>;

/** What one version of a check, its `blob`, printed without the work, and how the page looked as each case ended. */
export interface Seen {
  blob: string;
  output: string;
  pictures: { name: string; with?: string; without?: string }[];
}

export interface Trial {
  /** The commits of the work, and of the branch that it was put on. */
  work: string;
  base: string;
  /** For each check that testers' files are part of. */
  proofs: CheckProof[];
  evidence: string[];
}

export interface Comparison extends Pick<Trial, 'work' | 'base'> {
  /** What was printed, if any failed. */
  failure?: string;
}

export type SetbackReason =
  | 'check'
  | 'regression'
  | 'project-check'
  | 'app'
  | 'plan'
  | 'dispute-lost'
  | 'crash'
  | 'time-out'
  | 'unfinished'
  | 'conflict'
  | 'no-usable-check'
  | 'tests-changed'
  | 'review'
  | 'reworded';

export interface Setback {
  reason: SetbackReason;
  /** One line. */
  summary: string;
  detail: string;
  checks?: string[];
  evidence?: string[];
  /** The tree on which `checks` failed. */
  failedAt?: string;
  /** For `no-usable-check`: the project's own check objects to the tester's files. */
  complaint?: boolean;
  /** It showed only as in a new clone. */
  thorough?: boolean;
  /** The commit that holds a crashed session's work. */
  saved?: string;
  /** For `unfinished` and `crash`: the session changed something. */
  progressed?: boolean;
}
