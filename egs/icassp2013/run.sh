#!/usr/bin/env bash
# Twin-HMM speech enhancement, as published at ICASSP 2013.
# Usage: egs/icassp2013/run.sh --corpus DIR [--download] [the options of ../../run.sh]
set -euo pipefail
here=$(dirname -- "$(realpath -- "${BASH_SOURCE[0]}")")

exec "$here/../../run.sh" --recipe "$here" "$@"
