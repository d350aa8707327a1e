#!/usr/bin/env bash
# The recipe. ./run.sh --help lists its options, and docs/recipe.md explains this table.
set -euo pipefail
root=$(dirname -- "$(realpath -- "${BASH_SOURCE[0]}")")
# shellcheck source=path.sh
. "$root/path.sh"

stages='
stage 0: Prepare the data dirs
  download:  local/download_grid.py --speakers {speakers} {corpus}
  demo:      local/make_demo.py {corpus}
  demo,grid: local/prepare_grid.py --speakers {speakers} --test-list {test_list} {corpus} data
  data:      steps/import_data.py --speakers {speakers} --test-list {test_list} {data} {lang} data

stage 1: Mix in noise
  steps/mix_noise.py --noise-dir {noise_dir} --snrs {snrs} data

stage 2: Extract features
  steps/make_feats.py data/train data/dev data/dev_* data/test_*
  steps/make_lips.py data/train data/dev data/dev_* data/test_*

stage 3: Estimate LDA
  steps/train_bootstrap.py data/train data/lang exp/bootstrap
  steps/align.py exp/bootstrap exp/ali data/train data/dev
  steps/train_lda.py data/train exp/ali exp/lda

stage 4: Train the twin HMMs and the video HMMs
  adaptive:  steps/train_adaptive.py data/train data/lang exp/bootstrap exp/ali exp/lda exp/model
  paper:     steps/train_paper.py data/train data/lang exp/bootstrap exp/ali exp/lda exp/model

stage 5: Decode
  adaptive:  steps/decode_adaptive.py exp/model exp/decode data/test_*
  paper:     steps/decode_paper.py exp/model exp/decode data/dev data/dev_* data/test_*

stage 6: Enhance
  steps/enhance_logmmse.py exp/enhance/logmmse data/test_*
  adaptive:  steps/enhance_adaptive.py exp/model exp/enhance/twin data/test_*
  paper:     steps/enhance_paper.py exp/model exp/decode/av exp/enhance/twin \
               data/dev data/dev_* data/test_*

stage 7: Recognise the enhanced features
  adaptive:  steps/decode_enhanced_adaptive.py exp/model exp/enhance/twin exp/decode data/test_*
  paper:     steps/decode_enhanced_paper.py exp/model exp/enhance/twin exp/decode \
               data/dev data/dev_* data/test_*

stage 8: Score and report
  steps/score_enhancement.py data/test_*
  steps/score_recognition.py data/test_*
  steps/make_report.py data/test_*
'

exec python3 -P -m pytwin.recipe.driver "$root" "$stages" "$@"
