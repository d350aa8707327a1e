"""Weighing audio against lips, and the grammar against speech in general."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from pytwin.adaptive.listener import Heard
from pytwin.arrays import Floats
from pytwin.dsp.stft import Framing
from pytwin.errors import InputError
from pytwin.hmm.graph import Graph, GraphBuilder
from pytwin.hmm.language import Grammar, WordSpan
from pytwin.hmm.posteriors import forward_backward
from pytwin.hmm.topology import Topology
from pytwin.hmm.viterbi import viterbi

_BEAM = 50.0  # of the searches that only weight the spectra; transcripts are exact
_CUT_OFF_LOG_PROB = -15.0  # of beginning or ending in mid-sentence
_LEAST_SPEECH_SHARE = 0.1
_PAUSE_PRIOR = 0.3  # where the grammar is doubted


@dataclass(frozen=True)
class FusionOptions:
    """conf/fusion.conf"""

    audio_weight: float
    lip_weight: float
    lip_gmm_weight: float
    enhanced_weight: float
    posterior_scale: float
    window_seconds: float
    lip_clash: tuple[float, ...]
    grammar_misfit: tuple[float, ...]
    stranger_weight: float
    lip_credit: float

    def __post_init__(self) -> None:
        for name, pair in ("lip-clash", self.lip_clash), ("grammar-misfit", self.grammar_misfit):
            if len(pair) != 2 or pair[0] >= pair[1]:
                raise InputError(f"--{name} must be two rising numbers")
        if min(self.audio_weight, self.lip_weight, self.posterior_scale, self.window_seconds) <= 0:
            raise InputError("the stream weights, --posterior-scale and the window must be above 0")


@dataclass(frozen=True)
class Evidence:
    audio: Floats  # (frames, states), weighted scores
    lips: Floats | None  # likewise
    scores: Floats  # their sum, with the lips as far as they are trusted
    doubt: Floats  # (frames,), from 0 to 1: that this is the speaker, saying the grammar's words


@dataclass(frozen=True)
class Beliefs:
    states: Floats  # (frames, states + background states), posteriors
    pause: Floats  # (frames,)
    doubt: Floats  # (frames,)


class Fusion:
    """Searches any number of the grammar's sentences. An `excerpt` may cut them off at no cost."""

    def __init__(
        self, topology: Topology, grammar: Grammar, framing: Framing, options: FusionOptions
    ) -> None:
        self._topology, self._options = topology, options
        self._window = round(options.window_seconds * framing.frame_rate) | 1
        sentences = grammar.repeated()
        finals = {0: _CUT_OFF_LOG_PROB} | dict(sentences.finals)  # nobody may speak at all
        self._graph = GraphBuilder(topology).build(Grammar(sentences.arcs, tuple(finals.items())))

    def weigh(self, heard: Heard, seen: Floats | None, excerpt: bool) -> Evidence:
        """Trust the lips as far as a path suits both streams; the grammar, as one suits audio."""
        options, graph = self._options, self._open_graph(excerpt)
        scores = audio = options.audio_weight * heard.scores
        misfit, speech = self._misfit(graph, [scores])
        trust = np.zeros_like(misfit)
        if seen is not None:
            seen = options.lip_weight * seen
            clash = self._misfit(graph, [scores, seen])[0] - misfit
            trust = 1 - _ramp(clash, options.lip_clash)
            scores = scores + trust[:, None] * seen
        stranger = self._local_mean(heard.stranger, np.maximum(speech, heard.stranger))
        misfit = misfit + options.stranger_weight * stranger - options.lip_credit * trust
        doubt = _ramp(misfit, options.grammar_misfit)
        return Evidence(audio, seen, scores, doubt)

    def words(self, scores: Floats, excerpt: bool = False) -> list[WordSpan]:
        """Whole sentences or nothing, unless it is an excerpt."""
        path = viterbi(self._open_graph(excerpt) if excerpt else self._graph, scores)
        return path.words if path else []

    def beliefs(
        self, evidence: Evidence, heard: Heard, background_states: int, excerpt: bool
    ) -> Beliefs:
        """Posteriors over the grammar. The doubted share goes to background speech or pause."""
        scores = self._options.posterior_scale * evidence.scores
        posteriors = forward_backward(self._open_graph(excerpt), scores, _BEAM / 2)
        assert posteriors is not None  # open ends always leave a path
        doubt, silence = evidence.doubt[:, None], self._topology.offsets[1]
        states = np.pad(posteriors.occupancies * (1 - doubt), ((0, 0), (0, background_states)))
        pause = states[:, :silence].sum(axis=1) + evidence.doubt * heard.pause
        states[:, :silence] += doubt * _PAUSE_PRIOR / silence
        states[:, -background_states:] = doubt * (1 - _PAUSE_PRIOR) / background_states
        return Beliefs(states, pause, evidence.doubt)

    def _open_graph(self, excerpt: bool) -> Graph:
        return self._graph.open_ended(0.0 if excerpt else _CUT_OFF_LOG_PROB)

    def _misfit(self, graph: Graph, streams: list[Floats]) -> tuple[Floats, Floats]:
        """What the streams lose on their common best path, against each one's free choice of state.

        Returns nats for each frame of speech nearby, and where the path is speech; both (frames,).
        """
        path = viterbi(graph, sum(streams[1:], streams[0]), beam=_BEAM)
        assert path is not None
        states = path.states[0]
        lost = sum(s.max(axis=1) - s[np.arange(len(states)), states] for s in streams)
        speech = self._topology.is_speech(states).astype(np.float32)
        return self._local_mean(np.asarray(lost), speech), speech

    def _local_mean(self, values: Floats, speech: Floats) -> Floats:
        total, count, frames = (
            uniform_filter1d(series, self._window, mode="constant")
            for series in (values, speech, np.ones_like(speech))
        )
        return np.asarray(total / np.maximum(count, _LEAST_SPEECH_SHARE * frames))


def _ramp(values: Floats, limits: tuple[float, ...]) -> Floats:
    return np.interp(values, limits, (0, 1)).astype(np.float32)
