"""The log-spectral amplitude estimator (Ephraim and Malah, 1985), the audio-only baseline."""

from pytwin.arrays import Floats
from pytwin.dsp.gains import PriorSnrOptions, decision_directed_gain
from pytwin.dsp.imcra import ImcraOptions, imcra
from pytwin.dsp.stft import Framing, istft, power, stft


def logmmse(
    signal: Floats, framing: Framing, noise_options: ImcraOptions, options: PriorSnrOptions
) -> Floats:
    """Enhance (samples,). The result is as long as the input and aligned with it."""
    spectrum = stft(signal, framing)
    noisy = power(spectrum)
    noise = imcra(noisy, framing, noise_options)
    spectrum *= decision_directed_gain(noisy, noise, framing, options, log_spectral=True)
    return istft(spectrum, framing, len(signal))
