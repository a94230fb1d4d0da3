// A stand-in for gh, with the flags, the JSON fields and the output that the help of 2.102 documents for these commands.
const { execFileSync } = require('node:child_process');
const { readFileSync, writeFileSync } = require('node:fs');
const { parseArgs } = require('node:util');

const file = `${process.env.HOME}/github.json`;
const github = JSON.parse(readFileSync(file, 'utf8'));
const text = { type: 'string' };
const FLAGS = {
  'issue view': { json: text },
  'pr list': { head: text, state: text, json: text },
  'pr create': { draft: { type: 'boolean' }, head: text, base: text, title: text, 'body-file': text },
  'pr edit': { 'body-file': text },
};
const command = process.argv.slice(2, 4).join(' ');
const { values, positionals } = parseArgs({
  args: process.argv.slice(4),
  options: FLAGS[command],
  allowPositionals: true,
});
const fields = (one) => Object.fromEntries(values.json.split(',').map((name) => [name, one[name]]));
const body = () => readFileSync(values['body-file'] === '-' ? 0 : values['body-file'], 'utf8');
const tipOf = (branch) => execFileSync('git', ['-C', github.remote, 'rev-parse', branch], { encoding: 'utf8' }).trim();

function fail(message) {
  console.error(message);
  process.exit(1);
}

for (const pull of github.pulls) if (pull.state === 'OPEN') pull.headRefOid = tipOf(pull.head);
if (command === 'issue view') {
  const issue =
    github.issues[positionals[0]] ??
    fail(`GraphQL: Could not resolve to an issue or pull request with the number of ${positionals[0]}.`);
  console.log(JSON.stringify(fields(issue)));
} else if (command === 'pr list') {
  const isListed = ({ head, state }) =>
    head === values.head && ['all', state.toLowerCase()].includes(values.state ?? 'open');
  console.log(JSON.stringify(github.pulls.filter(isListed).map(fields)));
} else if (command === 'pr create') {
  if (github.pulls.some(({ head, state }) => head === values.head && state === 'OPEN'))
    fail('a pull request already exists');
  const number = github.pulls.length + 1;
  const url = `https://github.example/team/app/pull/${number}`;
  github.pulls.push({ ...values, number, url, state: 'OPEN', headRefOid: tipOf(values.head), body: body() });
  console.log(url);
} else {
  github.pulls[positionals[0] - 1].body = body();
  console.log(github.pulls[positionals[0] - 1].url);
}
writeFileSync(file, JSON.stringify(github));
