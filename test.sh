#!/usr/bin/env bash
# Run the tests, setting up .venv first if need be. Arguments go to pytest; --slow adds the slow
# tests, and PYTWIN_TEST_DATA=DIR those on real recordings.
set -euo pipefail
cd -- "$(dirname -- "${BASH_SOURCE[0]}")"
# shellcheck source=path.sh
. ./path.sh

exec python3 -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile "$@"
