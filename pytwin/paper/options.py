"""The settings of the papers' system."""

from dataclasses import dataclass
from typing import Literal

from pytwin.errors import InputError
from pytwin.hmm.training import TrainingOptions

Rule = Literal["ml", "significance", "uncertainty", "imputation"]


@dataclass(frozen=True)
class PaperTrainingOptions:
    """conf/paper_training.conf"""

    audio_gaussians: int
    video_gaussians: int
    video_states_per_phone: int
    video_min_states: int
    passes_per_split: int
    variance_floor: float
    variance_prior: float
    recognize_enhanced: bool

    def __post_init__(self) -> None:
        self._stream(min(self.audio_gaussians, self.video_gaussians))  # checks the shared options
        if self.video_states_per_phone < 1:
            raise InputError("--video-states-per-phone must be positive")

    @property
    def audio(self) -> TrainingOptions:
        return self._stream(self.audio_gaussians)

    @property
    def video(self) -> TrainingOptions:
        return self._stream(self.video_gaussians)

    def _stream(self, gaussians: int) -> TrainingOptions:
        return TrainingOptions(
            gaussians, self.passes_per_split, self.variance_floor, self.variance_prior
        )


@dataclass(frozen=True)
class DecodingOptions:
    """conf/paper_decoding.conf"""

    audio_beam: float
    max_asynchrony: float
    audio_weight: float
    candidate_weights: tuple[float, ...]
    audio_rule: Rule
    audio_visual_rule: Rule

    def __post_init__(self) -> None:
        if not all(0 <= weight <= 1 for weight in (self.audio_weight, *self.candidate_weights)):
            raise InputError("stream weights must be between 0 and 1")
        if min(self.audio_beam, self.max_asynchrony) <= 0:
            raise InputError("--audio-beam and --max-asynchrony must be positive")
