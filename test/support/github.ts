import { readFileSync, writeFileSync } from 'node:fs';
import { put, ROOT } from './project.ts';

/** Gives a project a real bare remote, and a stand-in for gh. */
export function fakeGitHub(p, { issues = {} } = {}) {
  const [remote, file] = [`${p.root}/remote.git`, `${p.home}/github.json`];
  p.git('clone', '--quiet', '--bare', '.', remote);
  p.git('remote', 'add', 'origin', remote);
  writeFileSync(file, JSON.stringify({ remote, issues, pulls: [] }));
  put(`${p.root}/bin/gh`, `#!/bin/sh\nexec node ${ROOT}test/support/gh.cjs "$@"`);
  p.env.PATH = `${p.root}/bin:${p.env.PATH}`;

  const read = () => JSON.parse(readFileSync(file, 'utf8'));
  const git = (...args) => p.git('-C', remote, ...args);
  return {
    git,
    pulls: () => read().pulls,
    /** Squashes the latest pull request into its base, and deletes its branch. */
    squash() {
      const github = read();
      const pull = Object.assign(github.pulls.at(-1), { state: 'MERGED' });
      pull.headRefOid = git('rev-parse', pull.head);
      const tree = git('merge-tree', '--write-tree', pull.base, pull.head);
      git('update-ref', `refs/heads/${pull.base}`, git('commit-tree', '-p', pull.base, '-m', pull.title, tree));
      git('branch', '-D', pull.head);
      writeFileSync(file, JSON.stringify(github));
    },
  };
}
