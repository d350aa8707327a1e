import math

import numpy as np
import pystoi
import pytest
import soundfile

from pytwin.metrics.pesq import pesq_scores, raw_from_lqo
from pytwin.metrics.quality import QUALITY_METRICS, QualityScorer
from pytwin.metrics.segsnr import segmental_snr
from pytwin.metrics.stoi import Stoi


def syllables(rate, seconds=2.0):
    """A harmonic sound in bursts, above a faint noise floor."""
    time = np.arange(round(rate * seconds)) / rate
    voice = sum(np.sin(2 * np.pi * 130 * k * time * (1 + 0.05 * time)) / k for k in range(1, 25))
    bursts = np.maximum(np.sin(2 * np.pi * 1.7 * time), 0) ** 2
    return add_noise(0.1 * voice * bursts, 1e-4)


def add_noise(signal, level):
    noise = np.random.default_rng(round(level * 1e6)).standard_normal(len(signal))
    return (signal + level * noise).astype(np.float32)


@pytest.mark.parametrize(("gain", "expected"), [(1, 35), (0.9, 20), (0.5, 6.0206), (-9, -10)])
def test_segmental_snr_of_a_scaled_copy(gain, expected):
    clean = syllables(8000)
    assert segmental_snr(clean, gain * clean, 8000) == pytest.approx(expected, abs=1e-3)


def test_segmental_snr_follows_its_definition_frame_by_frame():
    clean = syllables(8000, 0.5)
    clean[1000:2000] = 0
    noisy = add_noise(clean, 0.01)
    window = 0.5 - 0.5 * np.cos(2 * np.pi * np.arange(1, 241) / 241)
    frames = []
    for start in range(0, 60 * ((len(clean) - 240) // 60), 60):
        x, y = clean[start : start + 240], noisy[start : start + 240]
        ratio = np.sum((window * x) ** 2) / (np.sum((window * (x - y)) ** 2) + 2**-52)
        frames.append(np.clip(10 * np.log10(ratio + 2**-52), -10, 35))
    assert segmental_snr(clean, noisy, 8000) == pytest.approx(np.mean(frames))


@pytest.mark.parametrize(("raw", "lqo"), [(1, 1.1608), (2, 1.6318), (3, 2.8223), (4.5, 4.5486)])
def test_raw_pesq_inverts_the_p862_1_mapping(raw, lqo):
    assert raw_from_lqo(lqo, "nb") == pytest.approx(raw, abs=1e-3)


@pytest.mark.parametrize(("rate", "best_lqo"), [(8000, 4.5486), (16000, 4.6439), (24000, 4.6439)])
def test_pesq_is_narrowband_or_wideband_by_rate(rate, best_lqo):
    clean = syllables(rate)
    assert pesq_scores(clean, clean, rate) == pytest.approx((4.5, best_lqo), abs=1e-3)
    assert pesq_scores(clean, add_noise(clean, 0.02), rate)[0] < 3


@pytest.mark.parametrize("rate", [8000, 10000, 16000, 44100])
@pytest.mark.parametrize("level", [0.003, 0.1])
def test_stoi_agrees_with_pystoi(rate, level):
    clean = syllables(rate, 2.013)
    noisy = add_noise(clean, level)
    assert Stoi(clean, rate)(noisy) == pytest.approx(pystoi.stoi(clean, noisy, rate), abs=1e-5)


def test_stoi_agrees_with_pystoi_on_speech(real_data):
    clean, rate = soundfile.read(real_data / "reference/clean.wav", dtype="float32")
    for name in ("white10", "babble0"):
        noisy, _ = soundfile.read(real_data / f"reference/{name}.wav", dtype="float32")
        assert Stoi(clean, rate)(noisy) == pytest.approx(pystoi.stoi(clean, noisy, rate), abs=1e-5)


def missing(clean, processed):
    scores = QualityScorer(clean, 8000)(processed)
    return {metric for metric, value in scores.items() if math.isnan(value)}


def test_undefined_scores_are_missing():
    clean, long = syllables(8000), syllables(8000, 21)
    assert missing(clean, clean) == set()
    assert missing(clean[:100], clean[:100]) == set(QUALITY_METRICS)
    assert missing(clean[:3000], clean[:3000]) == {"stoi"}
    assert missing(clean, 0 * clean) == {"pesq", "pesq_lqo"}
    assert missing(0 * clean, clean) == {"pesq", "pesq_lqo", "stoi"}
    assert missing(clean, clean * np.nan) == set(QUALITY_METRICS)
    assert missing(long, long) == {"pesq", "pesq_lqo"}
