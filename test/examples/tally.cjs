#!/usr/bin/env node
// The part of examples/command-line-tool.txt that the scripted coder delivers.
const fs = require('node:fs');

const [command, project, duration] = process.argv.slice(2);
const file = process.env.TALLY_FILE;
const entries = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : [];
const format = (minutes) =>
  `${minutes >= 60 ? `${Math.floor(minutes / 60)}h` : ''}${minutes % 60 ? `${minutes % 60}m` : ''}`;

if (command === 'add') {
  const [matched, hours = 0, rest = 0] = /^(?:(\d+)h)?(?:(\d+)m)?$/.exec(duration) ?? [];
  if (!matched) {
    console.error(`Not a duration: ${duration}`);
    process.exit(2);
  }
  entries.push({ project, minutes: hours * 60 + Number(rest) });
  fs.writeFileSync(file, JSON.stringify(entries));
  console.log(`Added #${entries.length}: ${format(entries.at(-1).minutes)} on ${project}`);
}

// report
if (command === 'report') {
  const totals = {};
  for (const entry of entries) totals[entry.project] = (totals[entry.project] ?? 0) + entry.minutes;
  const rows = Object.entries(totals).sort((a, b) => b[1] - a[1]);
  rows.push(['total', rows.reduce((sum, [, minutes]) => sum + minutes, 0)]);
  for (const [name, minutes] of rows) console.log(`${name}\t${format(minutes)}`);
}
