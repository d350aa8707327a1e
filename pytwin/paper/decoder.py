"""Grammar-constrained recognition from audio, from video, or from both by a coupled HMM."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pytwin.arrays import Floats
from pytwin.hmm.graph import Graph, GraphBuilder
from pytwin.hmm.language import Grammar, WordSpan
from pytwin.hmm.viterbi import Path, viterbi
from pytwin.paper.options import DecodingOptions
from pytwin.paper.stream import Stream, VideoScores


@dataclass(frozen=True)
class Decoder:
    """Each method returns words and pauses, or nothing if the frames are too few for a sentence.

    An `excerpt` may hold several sentences, and begin and end within one.
    """

    audio: Stream
    video: Stream
    grammar: Grammar
    options: DecodingOptions
    excerpt: bool = False

    def from_audio_features(self, features: Floats) -> list[WordSpan]:
        """A pruned search, which scores only the states that it visits."""
        scores = self.audio.hmm.gmm.deferred_scores(self.audio.projection.apply(features))
        return _spans(viterbi(self._audio_graph, scores, beam=self.options.audio_beam))

    def from_audio(self, scores: Floats) -> list[WordSpan]:
        return _spans(viterbi(self._audio_graph, scores))

    def from_video(self, video: VideoScores) -> list[WordSpan]:
        if not video.presence.any():
            return []
        return _spans(viterbi(self._video_graph, video.table * video.presence[:, None]))

    def from_both(self, scores: Floats, video: VideoScores, audio_weight: float) -> list[WordSpan]:
        """The streams' weights sum to one. Where the mouth is unseen, the audio takes it all."""
        video_weight = np.float32(1 - audio_weight) * video.presence[:, None]
        weighted = (1 - video_weight) * scores, video_weight * video.table
        return _spans(viterbi(self._coupled_graph, *weighted))

    @cached_property
    def _audio_graph(self) -> Graph:
        return self._graph(self.audio)

    @cached_property
    def _video_graph(self) -> Graph:
        return self._graph(self.video)

    @cached_property
    def _coupled_graph(self) -> Graph:
        return self._graph(self.audio, self.video)

    def _graph(self, *streams: Stream) -> Graph:
        topologies = (stream.hmm.topology for stream in streams)
        builder = GraphBuilder(*topologies, max_asynchrony=self.options.max_asynchrony)
        if self.excerpt:
            return builder.build(self.grammar.repeated()).open_ended()
        return builder.build(self.grammar)


def best_weight(candidates: Sequence[float], errors: Sequence[int]) -> float:
    """The stream weight with the fewest errors; among equals, the middle one."""
    best = sorted(w for w, count in zip(candidates, errors, strict=True) if count == min(errors))
    return best[len(best) // 2]


def _spans(path: Path | None) -> list[WordSpan]:
    return path.spans if path else []
