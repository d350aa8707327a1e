"""A speaker's complete model for the default system."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pytwin.adaptive.fusion import Evidence, Fusion, FusionOptions
from pytwin.adaptive.level import relative_cepstra, relative_power
from pytwin.adaptive.lip_reader import LipReader
from pytwin.adaptive.listener import Heard, listen
from pytwin.adaptive.refiner import Draft, refine
from pytwin.adaptive.separation import SeparationOptions, separate
from pytwin.adaptive.spectra import SpectrumMixtures
from pytwin.arrays import Floats
from pytwin.dsp.enhanced import Enhanced
from pytwin.dsp.stft import Framing, istft
from pytwin.features.projection import Projection
from pytwin.features.rec import RecOptions
from pytwin.hmm.language import Grammar, WordSpan
from pytwin.hmm.topology import Topology
from pytwin.hmm.training import Hmm
from pytwin.learning.classifier import Classifier
from pytwin.learning.network import Network
from pytwin.memory import reuse_freed_memory
from pytwin.video.lips import Lips


@dataclass(frozen=True)
class Observation:
    """What the first pass makes of a recording."""

    audio: Floats  # divided by `scale`, to a loud level of one
    scale: float
    powers: Floats  # (frames, bins), of that audio
    heard: Heard
    evidence: Evidence
    excerpt: bool


@dataclass(frozen=True)
class AdaptiveModel:
    """All parts share the states of `hmm`, whose mixtures score the cepstra of clean speech."""

    framing: Framing
    grammar: Grammar
    rec: RecOptions
    fusion_options: FusionOptions
    separation_options: SeparationOptions
    projection: Projection
    hmm: Hmm
    listener: Classifier
    lip_reader: LipReader
    spectra: SpectrumMixtures  # of the states, followed by those of the background
    refiner: Network | None  # without one, the twin HMM's gain is used as it is

    def __post_init__(self) -> None:
        reuse_freed_memory()

    @property
    def topology(self) -> Topology:
        return self.hmm.topology

    @property
    def state_spectra(self) -> Floats:
        """Each state's mean power, (states, bins)."""
        return self.spectra.means[: self.topology.num_states]

    @cached_property
    def fusion(self) -> Fusion:
        return Fusion(self.topology, self.grammar, self.framing, self.fusion_options)

    def enhance(self, audio: Floats, lips: Lips | None, excerpt: bool = False) -> Floats:
        """(samples,) to (samples,)."""
        return self.clean_up(self.observe(audio, lips, excerpt)).audio

    def recognize(self, audio: Floats, lips: Lips | None, excerpt: bool = False) -> list[WordSpan]:
        """The words, from the noisy audio, the lips and the enhanced audio."""
        observation = self.observe(audio, lips, excerpt)
        enhanced = self.enhanced_scores(observation, self.clean_up(observation).mean)
        return self.final_words(observation, enhanced)

    def observe(self, audio: Floats, lips: Lips | None, excerpt: bool = False) -> Observation:
        powers, level = relative_power(audio, self.framing)
        heard = listen(self.listener, powers, self.topology, self.framing)
        seen = None
        if lips is not None and lips.presence.any():
            seen = self.lip_reader.scores(lips, self.fusion_options.lip_gmm_weight)
        evidence, scale = self.fusion.weigh(heard, seen, excerpt), level**0.5
        return Observation(audio / scale, scale, powers, heard, evidence, excerpt)

    def draft(self, observation: Observation) -> tuple[Draft, Floats]:
        """The twin HMM's estimate as the refiner takes it, and the (frames, bins) noise power."""
        options = self.separation_options
        beliefs = self.fusion.beliefs(
            observation.evidence, observation.heard, options.background_states, observation.excerpt
        )
        separation = separate(observation.powers, beliefs, self.spectra, self.framing, options)
        return Draft.of(observation.audio, separation, beliefs, self.framing), separation.noise

    def clean_up(self, observation: Observation) -> Enhanced:
        """The variance is that of a Wiener filter with the same gain and noise."""
        draft, noise = self.draft(observation)
        gain, spectrum = refine(self.refiner, draft)
        spectrum *= observation.scale
        audio = istft(spectrum, self.framing, len(observation.audio))
        return Enhanced(audio, np.abs(spectrum), gain * noise * observation.scale**2)

    def enhanced_scores(self, observation: Observation, amplitudes: Floats) -> Floats:
        """Weighted (frames, states) log-likelihoods of enhanced (frames, bins) amplitudes."""
        cepstra = relative_cepstra(amplitudes**2, self.framing, self.rec, observation.scale**2)
        features = self.projection.apply(cepstra)
        return self.fusion_options.enhanced_weight * self.hmm.gmm.scores(features)

    def final_words(self, observation: Observation, enhanced_scores: Floats) -> list[WordSpan]:
        return self.fusion.words(observation.evidence.scores + enhanced_scores, observation.excerpt)
