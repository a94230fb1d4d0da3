/** Playwright's CLI, except that it loads first and only then learns its environment, from standard input. */
import { createRequire } from 'node:module';
import { json } from 'node:stream/consumers';

// An init.sh that runs `pkill node` must not take a waiting runner with it.
process.title = 'pawl-playwright';

const [cli, ...args] = process.argv.slice(2);
const { program } = createRequire(cli!)('playwright/lib/program') as { program: { parse(argv: string[]): void } };
Object.assign(process.env, await json(process.stdin));
program.parse([process.execPath, cli!, ...args]);
