"""All measures of enhanced speech against one clean sentence."""

import math

import numpy as np

from pytwin.arrays import Floats
from pytwin.metrics.pesq import pesq_scores
from pytwin.metrics.segsnr import segmental_snr
from pytwin.metrics.stoi import Stoi

QUALITY_METRICS = ("segsnr", "pesq", "pesq_lqo", "stoi")


class QualityScorer:
    """Analyses the clean (samples,) signal once, for all systems and conditions."""

    def __init__(self, clean: Floats, rate: int):
        self._clean = clean
        self._rate = rate
        self._stoi = Stoi(clean, rate)

    def __call__(self, processed: Floats) -> dict[str, float]:
        """QUALITY_METRICS of an aligned signal of the same length; NaN where one is undefined."""
        if processed.shape != self._clean.shape:
            raise ValueError(f"{len(processed)} samples against {len(self._clean)} clean ones")
        if not np.isfinite(processed).all():
            return dict.fromkeys(QUALITY_METRICS, math.nan)
        raw, lqo = pesq_scores(self._clean, processed, self._rate)
        segsnr = segmental_snr(self._clean, processed, self._rate)
        return {"segsnr": segsnr, "pesq": raw, "pesq_lqo": lqo, "stoi": self._stoi(processed)}
