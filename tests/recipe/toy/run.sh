#!/usr/bin/env bash
# A recipe whose steps only add up numbers, so that tests of the driver and the runner are quick.
exec "$PYTWIN_ENV/bin/python3" -P -m pytwin.recipe.driver "$(dirname "$0")" '
stage 0: Prepare
  demo: steps/toy_prepare.py --speakers {speakers}
  grid: steps/toy_prepare.py --speakers {speakers} --corpus {corpus}
stage 1: Train
  steps/toy_train.py data/train exp/model
stage 2: Score
  steps/toy_score.py data/train* exp/model
' "$@"
