#!/usr/bin/env bash
# The default system on GRID.
# Usage: egs/grid/run.sh --corpus DIR [--download] [the options of ../../run.sh]
set -euo pipefail
here=$(dirname -- "$(realpath -- "${BASH_SOURCE[0]}")")

exec "$here/../../run.sh" --recipe "$here" "$@"
