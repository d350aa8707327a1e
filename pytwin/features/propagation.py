"""Uncertainty propagation from spectral amplitudes to recognition features (Astudillo, 2010).

Bins and frames count as independent. Within a frame the full covariance is kept to the end.
"""

import numpy as np

from pytwin.arrays import Floats
from pytwin.features.deltas import add_deltas, delta_filters
from pytwin.features.lda import apply_lda
from pytwin.features.mfcc import Cepstrum


def propagate_cepstrum(mean: Floats, variance: Floats, chain: Cepstrum) -> tuple[Floats, Floats]:
    """Gaussian amplitudes (frames, bins) to statics (frames, n) and covariances (frames, n, n).

    The band energies are taken to be jointly log-normal.
    """
    power_mean = mean**2 + variance
    power_variance = 2 * variance * (variance + 2 * mean**2)

    band_mean = power_mean @ chain.bands + chain.floor
    band_covariance = power_variance @ _outer_rows(chain.bands)

    count = band_mean.shape[1]
    log_covariance = np.log1p(band_covariance / _outer_rows(band_mean)).reshape(-1, count, count)
    log_mean = np.log(band_mean) - log_covariance.diagonal(axis1=1, axis2=2) / 2
    return log_mean @ chain.transform, chain.transform.T @ log_covariance @ chain.transform


def propagate_projection(
    statics: Floats, covariances: Floats, delta_window: int, lda: Floats
) -> tuple[Floats, Floats]:
    """Through the derivatives and an affine LDA, to means and variances, both (frames, dims).

    Statics and derivatives share frames, so the two steps are treated as one linear filter.
    """
    blocks = lda[:, :-1].reshape(len(lda), 3, -1)
    taps = np.einsum("ok,don->kdn", delta_filters(delta_window), blocks)
    flat = covariances.reshape(len(statics), -1)

    inner = np.pad(flat[1:-1], ((delta_window + 1, delta_window + 1), (0, 0)))
    variances = np.zeros((len(flat), len(lda)), np.float32)
    for shift, tap in enumerate(taps):
        variances += inner[shift : shift + len(flat)] @ _outer_rows(tap).T
    # An end frame also stands in for all beyond it, so their taps add up before they are squared.
    for distance in range(min(delta_window + 1, len(flat))):
        reach = delta_window - distance + 1
        variances[distance] += _outer_rows(taps[:reach].sum(axis=0)) @ flat[0]
        variances[-1 - distance] += _outer_rows(taps[-reach:].sum(axis=0)) @ flat[-1]
    return apply_lda(lda, add_deltas(statics, delta_window)), np.maximum(variances, 0)


def _outer_rows(matrix: Floats) -> Floats:
    """Each row's outer product with itself, flattened: (rows, n) to (rows, n n)."""
    return np.asarray(matrix[:, :, None] * matrix[:, None, :]).reshape(len(matrix), -1)
