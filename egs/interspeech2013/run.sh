#!/usr/bin/env bash
# The twin HMM as a recognition front end, as published at Interspeech 2013.
# Usage: egs/interspeech2013/run.sh --corpus DIR [--download] [the options of ../../run.sh]
set -euo pipefail
here=$(dirname -- "$(realpath -- "${BASH_SOURCE[0]}")")

exec "$here/../../run.sh" --recipe "$here" "$@"
