#!/usr/bin/env bash
set -euo pipefail

export DATA_DIR="${DATA_DIR:-.data}"

bash -n init.sh
# Importing parses every module and resolves its imports in one process, where `node --check` needs one per file.
node --input-type=module --eval "import { loadFeatures } from './core/features.js'; await loadFeatures();"
