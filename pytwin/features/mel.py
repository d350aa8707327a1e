"""The mel scale, and the filter bank and cosine transform of ETSI ES 202 050 at any rate."""

import numpy as np

from pytwin.arrays import Floats, Ints


def mel_spaced_bins(low_hz: float, sample_rate: int, fft_size: int, count: int) -> Ints:
    """The DFT bins nearest to `count` frequencies evenly spaced in mel from `low_hz` to Nyquist."""
    hertz = np.geomspace(700 + low_hz, 700 + sample_rate / 2, count) - 700
    return np.asarray(np.floor(hertz * fft_size / sample_rate + 0.5), np.int64)


def mel_filter_bank(low_hz: float, sample_rate: int, fft_size: int, num_bands: int) -> Floats:
    """Triangles of height 1 that reach zero one bin beyond their edges, (bins, num_bands)."""
    edges = mel_spaced_bins(low_hz, sample_rate, fft_size, num_bands + 2)
    bins = np.arange(fft_size // 2 + 1)
    corners = zip(edges[:-2] - 1, edges[1:-1], edges[2:] + 1, strict=True)
    return np.column_stack([np.interp(bins, triangle, [0, 1, 0]) for triangle in corners])


def cosine_transform(num_bands: int, num_cepstra: int) -> Floats:
    """The unscaled DCT-II from log band energies to c0, c1, ..., (num_bands, num_cepstra)."""
    return np.cos(np.pi / num_bands * np.outer(np.arange(num_bands) + 0.5, np.arange(num_cepstra)))


def merge_energy(cepstra: Floats, log_energy: Floats, num_bands: int) -> Floats:
    """Replace c0 of (rows, cepstra) by ETSI's blend of c0 and the log energy (rows,)."""
    return np.column_stack([0.6 * cepstra[:, 0] / num_bands + 0.4 * log_energy, cepstra[:, 1:]])
