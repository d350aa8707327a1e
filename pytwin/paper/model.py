"""A speaker's complete model for the papers' system."""

from dataclasses import dataclass

from pytwin.arrays import Floats, Ints
from pytwin.dsp.enhanced import Enhanced
from pytwin.dsp.imcra import ImcraOptions
from pytwin.dsp.stft import Framing
from pytwin.dsp.wiener import WienerOptions
from pytwin.errors import InputError
from pytwin.features.mfcc import cepstrum
from pytwin.features.propagation import propagate_cepstrum, propagate_projection
from pytwin.features.rec import RecOptions, rec_features
from pytwin.hmm.gmm import Gmm
from pytwin.hmm.language import SILENCE, Grammar, WordSpan
from pytwin.hmm.topology import Topology
from pytwin.hmm.uncertain import uncertain_scores
from pytwin.paper.decoder import Decoder
from pytwin.paper.enhancement import enhance_with_states, most_probable_states
from pytwin.paper.options import DecodingOptions, Rule
from pytwin.paper.stream import Stream, VideoScores
from pytwin.video.lips import Lips


@dataclass(frozen=True)
class PaperModel:
    """`audio` and `synthesis` share their states: together they are the twin HMM."""

    framing: Framing
    rec: RecOptions
    imcra: ImcraOptions
    wiener: WienerOptions
    decoding: DecodingOptions
    grammar: Grammar
    audio: Stream
    synthesis: Gmm
    video: Stream
    enhanced: Stream | None  # scores the cepstra of enhanced amplitudes; second paper only

    @property
    def topology(self) -> Topology:
        return self.audio.hmm.topology

    @property
    def state_spectra(self) -> Floats:
        """The mean power of each state's SYN density, (states, bins)."""
        return self.synthesis.means[:, 0] ** 2 + self.synthesis.variances[:, 0]

    def enhance(self, audio: Floats, lips: Lips | None, excerpt: bool = False) -> Floats:
        """(samples,) to (samples,). Without lips, the words come from the audio alone."""
        _, states = self._first_pass(audio, self._video_scores(lips), excerpt)
        return self.enhance_with_states(audio, states).audio

    def recognize(self, audio: Floats, lips: Lips | None, excerpt: bool = False) -> list[WordSpan]:
        """The words, from a second pass over the enhanced features if the model can score them."""
        video = self._video_scores(lips)
        spans, states = self._first_pass(audio, video, excerpt)
        if self.enhanced:
            clean = self.enhance_with_states(audio, states)
            features = self.enhanced_features(clean.mean, clean.variance)
            scores = self.enhanced_scores(*features, self.decoding.audio_visual_rule)
            spans = self._decode(self.decoder(enhanced=True, excerpt=excerpt), scores, video)
        return [span for span in spans if span.word != SILENCE]

    def decoder(self, enhanced: bool = False, excerpt: bool = False) -> Decoder:
        audio = self._enhanced_stream if enhanced else self.audio
        return Decoder(audio, self.video, self.grammar, self.decoding, excerpt)

    def enhance_with_states(self, audio: Floats, states: Ints) -> Enhanced:
        return enhance_with_states(
            audio, states, self.synthesis, self.framing, self.imcra, self.wiener
        )

    def enhanced_features(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """Propagate the (frames, bins) posterior of the amplitudes to (frames, dims) features."""
        statics, covariances = propagate_cepstrum(mean, variance, cepstrum(self.framing, self.rec))
        lda = self._enhanced_stream.projection.matrix
        return propagate_projection(statics, covariances, self.rec.delta_window, lda)

    def enhanced_scores(self, features: Floats, uncertainties: Floats, rule: Rule) -> Floats:
        """The (frames, states) log-likelihoods of `enhanced_features` under a decoding rule."""
        gmm = self._enhanced_stream.hmm.gmm
        if rule == "ml":
            return gmm.scores(features)
        return uncertain_scores(gmm, features, uncertainties, rule)

    @property
    def _enhanced_stream(self) -> Stream:
        if self.enhanced is None:
            raise InputError("train again from stage 4, with --recognize-enhanced=true")
        return self.enhanced

    def _video_scores(self, lips: Lips | None) -> VideoScores | None:
        return None if lips is None else VideoScores.of(lips, self.video)

    def _first_pass(
        self, audio: Floats, video: VideoScores | None, excerpt: bool
    ) -> tuple[list[WordSpan], Ints]:
        scores = self.audio.scores(rec_features(audio, self.framing, self.rec))
        spans = self._decode(self.decoder(excerpt=excerpt), scores, video)
        return spans, most_probable_states(self.audio.hmm, scores, spans, excerpt)

    def _decode(
        self, decoder: Decoder, scores: Floats, video: VideoScores | None
    ) -> list[WordSpan]:
        if video is None:
            return decoder.from_audio(scores)
        return decoder.from_both(scores, video, self.decoding.audio_weight)
