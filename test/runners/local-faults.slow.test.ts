import { describe } from 'vitest';
import { faultSuite } from './faults.ts';

describe('in the sandbox', () => {
  faultSuite();
});
describe('with --no-sandbox', () => {
  faultSuite(async () => ['--no-sandbox']);
});
