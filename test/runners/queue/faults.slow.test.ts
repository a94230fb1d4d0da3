import { describe, onTestFinished } from 'vitest';
import { Cluster } from '../../support/cluster.js';
import { faultSuite } from '../faults.ts';

describe('through the queue', () => {
  faultSuite(async (project) => {
    const cluster = await Cluster.start();
    onTestFinished(() => cluster.remove());
    // The suite knows a project's processes by this folder in their environment.
    await cluster.worker('one', { env: { TMPDIR: project.env.TMPDIR } });
    return cluster.args;
  });
});
