"""The first model of a speaker, from word times or from transcripts alone."""

from collections.abc import Iterable, Sequence

import numpy as np
import scipy.ndimage

from pytwin.arrays import Floats, Ints
from pytwin.hmm.language import SILENCE, WordSpan
from pytwin.hmm.topology import Topology
from pytwin.hmm.training import (
    Example,
    Hmm,
    TrainingOptions,
    baum_welch_pass,
    initial_hmm,
    train,
)

_SHORTEST_PAUSE_S = 0.2
_SHORTEST_WORD_S = 0.1


def spread_over_spans(topology: Topology, spans: Sequence[WordSpan], num_frames: int) -> Ints:
    """A rough alignment, (frames,): each word's states share its frames equally."""
    alignment = _silence(topology, num_frames)
    for span in spans:
        frames = alignment[span.start : span.end]
        frames[:] = _stretch(topology.states_of([span.word]), len(frames))
    return alignment


def spread_over_speech(
    topology: Topology, words: Sequence[str], log_energy: Floats, frame_rate: float
) -> Ints:
    """A rough alignment without word times: the sentence's states share the loud frames equally.

    A flat start over all frames would teach the first and last words to model the pauses.
    `log_energy` is any (frames,) logarithmic measure of loudness.
    """
    loud = log_energy > np.mean(np.percentile(log_energy, [10, 95]))
    pause, word = (
        round(s * frame_rate) // 2 * 2 + 1 for s in (_SHORTEST_PAUSE_S, _SHORTEST_WORD_S)
    )
    bridged = scipy.ndimage.grey_closing(loud, pause, mode="constant") | loud
    speech = scipy.ndimage.grey_opening(bridged, word)
    alignment = _silence(topology, len(log_energy))
    if words:
        alignment[speech] = _stretch(topology.states_of(words), int(speech.sum()))
    return alignment


def bootstrap(
    topology: Topology,
    examples: Sequence[Example],
    rough_alignments: Iterable[Ints],
    options: TrainingOptions,
    tied_passes: int,
) -> Hmm:
    """Train from rough alignments, one an example.

    The first `tied_passes` share each phone between words. That pins the word boundaries, which
    whole-word models would leave wherever they started.
    """
    pairs = zip((example.features for example in examples), rough_alignments, strict=True)
    hmm = initial_hmm(topology, pairs, options, tied=tied_passes > 0)
    for _ in range(tied_passes):
        hmm = baum_welch_pass(hmm, examples, options, tied=True).hmm
    return train(hmm, examples, options).hmm


def _silence(topology: Topology, num_frames: int) -> Ints:
    return _stretch(topology.states_of([SILENCE]), num_frames)


def _stretch(states: Ints, num_frames: int) -> Ints:
    return states[((np.arange(num_frames) + 0.5) * len(states) / max(num_frames, 1)).astype(int)]
