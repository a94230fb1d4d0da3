/** One entry of the plan, in Pawl's terms, whatever names the file uses. */
export interface Feature {
  id: string;
  title: string;
  /** Empty when the file gives only one text, which is then the title. */
  description: string;
  /** Lower goes first. The order of the plan breaks ties. */
  priority: number;
  dependsOn: string[];
  acceptance: string[];
  /** Those of `acceptance` that are steps of one scenario. */
  steps?: string[];
  passes: boolean;
  /** A `fix` mends what is there. A `chore`, such as a refactoring or an upgrade, changes nothing that a user sees. */
  kind?: 'fix' | 'chore';
}

/** A feature that a session asks to append. It always starts out failing. */
export type NewFeature = Omit<Feature, 'passes' | 'priority' | 'steps'> & { priority?: number };
