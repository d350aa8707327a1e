"""One stream of observations: its feature projection and its HMM set."""

from dataclasses import dataclass

from pytwin.arrays import Floats
from pytwin.features.projection import Projection
from pytwin.hmm.training import Hmm
from pytwin.video.lips import Lips


@dataclass(frozen=True)
class Stream:
    projection: Projection
    hmm: Hmm

    def scores(self, features: Floats) -> Floats:
        """Log-likelihoods of stored features, (frames, states)."""
        return self.hmm.gmm.scores(self.projection.apply(features))


@dataclass(frozen=True)
class VideoScores:
    """Log-likelihoods (frames, states), and how far each frame shows a mouth (frames,)."""

    table: Floats
    presence: Floats

    @staticmethod
    def of(lips: Lips, video: Stream) -> "VideoScores":
        features = video.projection.apply(lips.features, lips.presence)
        return VideoScores(video.hmm.gmm.scores(features), lips.presence)
