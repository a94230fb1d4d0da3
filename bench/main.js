// `npm run bench` runs them all, which takes over an hour. `npm run bench -- NAME…` runs some.
import { availableParallelism, cpus } from 'node:os';
import * as app from './app.js';
import * as checks from './checks.js';
import * as compiled from './compiled.js';
import { dashboard } from './dashboard.js';
import * as overhead from './overhead.js';
import * as schedule from './schedule.js';

const all = { ...app, ...compiled, ...schedule, ...checks, ...overhead, dashboard };
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(all);
const unknown = names.find((name) => !Object.hasOwn(all, name));
if (unknown) {
  console.error(`There is no benchmark called ${unknown}. There are: ${Object.keys(all).join(', ')}`);
  process.exit(2);
}

console.log(`${availableParallelism()} cores (${cpus()[0].model}), Node ${process.version}. Every agent is a script.`);
for (const name of names) {
  console.log(name);
  await all[name]();
}
