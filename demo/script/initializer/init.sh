#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"

export PORT="${PORT:-3000}"
if [ -z "${DATA_DIR:-}" ]; then
  export DATA_DIR="$PWD/.data"
  mkdir -p "$DATA_DIR"
  # Accounts must never end up in a commit.
  echo '*' >"$DATA_DIR/.gitignore"
fi

exec node server.js
