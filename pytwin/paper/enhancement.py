"""Twin-HMM enhancement: from recognised words to states, and from states to clean amplitudes."""

from collections.abc import Sequence

import numpy as np

from pytwin.arrays import Complexes, Floats, Ints
from pytwin.dsp.enhanced import Enhanced
from pytwin.dsp.imcra import ImcraOptions, imcra
from pytwin.dsp.stft import Framing, istft, power, stft
from pytwin.dsp.wiener import WienerOptions, wiener_posterior
from pytwin.hmm.gmm import Gmm
from pytwin.hmm.language import SILENCE, Grammar, WordSpan
from pytwin.hmm.posteriors import forward_backward
from pytwin.hmm.product import gaussian_product
from pytwin.hmm.training import Hmm

NO_STATE = -1


def most_probable_states(
    hmm: Hmm, scores: Floats, spans: Sequence[WordSpan], excerpt: bool = False
) -> Ints:
    """Forward-backward within each word, and the best state of each frame (first paper, 2.2).

    `scores` are the (frames, states) REC log-likelihoods. Frames outside the spans get `NO_STATE`.
    """
    states = np.full(len(scores), NO_STATE)
    for span in spans:
        graph = hmm.graphs.build(
            Grammar.from_transcript([] if span.word == SILENCE else [span.word])
        )
        if excerpt and (span.start == 0 or span.end == len(scores)):
            graph = graph.open_ended()
        # The graph allows pauses around the word; the recogniser has already placed those.
        frames, own = slice(span.start, span.end), hmm.topology.states_of([span.word])
        word_scores = np.full_like(scores[frames], -np.inf)
        word_scores[:, own] = scores[frames, own]
        if posteriors := forward_backward(graph, word_scores):
            states[frames] = posteriors.occupancies.argmax(axis=1)
    return states


def enhance_with_states(
    audio: Floats,
    states: Ints,
    synthesis: Gmm,
    framing: Framing,
    noise_options: ImcraOptions,
    wiener_options: WienerOptions,
) -> Enhanced:
    """Fuse the Wiener estimate with each frame's SYN density (first paper, equations 3 and 4).

    Frames with `NO_STATE` keep the Wiener estimate.
    """
    spectrum = stft(audio, framing)
    noisy = power(spectrum)
    noise = imcra(noisy, framing, noise_options)
    mean, variance = wiener_posterior(noisy, noise, framing, wiener_options)

    known = states != NO_STATE
    prior_mean = synthesis.means[states[known], 0].astype(np.float32)
    prior_variance = synthesis.variances[states[known], 0].astype(np.float32)
    mean[known], variance[known] = gaussian_product(
        prior_mean, prior_variance, mean[known], variance[known]
    )
    return Enhanced(istft(mean * _phase(spectrum), framing, len(audio)), mean, variance)


def _phase(spectrum: Complexes) -> Complexes:
    """Unit phasors, and zero where the spectrum is, so that digital silence stays silent."""
    return np.asarray(spectrum / np.maximum(np.abs(spectrum), np.float32(1e-20)))
