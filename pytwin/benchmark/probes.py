"""Hard cases for a trained model, and what each part of the default system contributes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf

import numpy as np

from pytwin.adaptive.model import AdaptiveModel
from pytwin.adaptive.spectra import SpectrumMixtures
from pytwin.arrays import Floats
from pytwin.dsp.mixing import draw_excerpt, mix_at_snr
from pytwin.dsp.stft import Framing
from pytwin.io.model import Model
from pytwin.io.text import TimedWord
from pytwin.metrics.accuracy import WordErrors, word_errors
from pytwin.metrics.quality import QualityScorer
from pytwin.video.lips import Lips

MEASURES = "segsnr", "pesq", "stoi"
HARD_CASE_SNR_DB = 5
ABLATION_SNRS_DB = 15, 10, 5, 0


@dataclass(frozen=True)
class Clip:
    clean: Floats
    lips: Lips | None
    words: Sequence[TimedWord] = ()


class Prober:
    def __init__(self, clips: Sequence[Clip], noises: Sequence[Floats], framing: Framing) -> None:
        self._clips, self._noises, self._framing = clips, noises, framing

    def hard_cases(
        self, model: Model, baseline: Callable[[Floats], Floats], strangers: Sequence[Clip]
    ) -> Iterator[tuple[str, int, Floats, Floats]]:
        """Each case's name and size, and the mean `MEASURES` of the model and of the baseline."""
        clips, rng = self._clips, np.random.default_rng(0)
        neighbours = zip(clips, [*clips[1:], clips[0]], strict=True)
        cases = {
            "as trained": self._mix(clips),
            "input 20 dB quieter": self._mix([replace(c, clean=c.clean / 10) for c in clips]),
            "input 10 dB louder": self._mix([replace(c, clean=c.clean * 10**0.5) for c in clips]),
            "clean input": ((clip, clip.clean) for clip in clips),
            "noise steps up 10 dB": self._mix(clips, step_db=10),
            "pauses trimmed": self._mix([self._trim(clip) for clip in clips]),
            "words out of order": self._mix([self._shuffle(clip, rng) for clip in clips]),
            "black or absent video": self._mix([replace(clip, lips=None) for clip in clips]),
            "another sentence's video": self._mix([self._dub(*pair) for pair in neighbours]),
            "other speakers": self._mix(strangers),
        }
        for name, mixtures in cases.items():
            scores = np.array(
                [
                    self._quality(clip, model.enhance(noisy, clip.lips), baseline(noisy))
                    for clip, noisy in mixtures
                ]
            )
            if len(scores):
                ours, theirs = np.nanmean(scores, axis=0)
                yield name, len(scores), ours, theirs

    def ablations(self, model: AdaptiveModel) -> Iterator[tuple[str, Floats, float]]:
        """The mean `MEASURES` and the word accuracy in noise, with one part off at a time."""
        fusion, separation = model.fusion_options, model.separation_options
        bare = replace(model, refiner=None)
        means = model.spectra.means
        single = SpectrumMixtures(np.ones((len(means), 1), np.float32), means[:, None])
        variants = {
            "whole system": model,
            "without lips": model,
            "without the enhanced stream": replace(
                model, fusion_options=replace(fusion, enhanced_weight=0)
            ),
            "without the way out": replace(
                model, fusion_options=replace(fusion, grammar_misfit=(1e6, inf))
            ),
            "without the refiner": bare,
            "and without noise re-estimation": replace(
                bare, separation_options=replace(separation, noise_passes=0)
            ),
            "and with one spectrum a state": replace(
                bare, separation_options=replace(separation, noise_passes=0), spectra=single
            ),
        }
        mixtures = [pair for snr in ABLATION_SNRS_DB for pair in self._mix(self._clips, snr)]
        for name, variant in variants.items():
            scores, errors = [], WordErrors()
            for clip, noisy in mixtures:
                observation = variant.observe(noisy, None if name == "without lips" else clip.lips)
                enhanced = variant.clean_up(observation)
                scores += self._quality(clip, enhanced.audio)
                cepstral = variant.enhanced_scores(observation, enhanced.mean)
                spans = variant.final_words(observation, cepstral)
                errors += word_errors([w.word for w in clip.words], [s.word for s in spans])
            yield name, np.nanmean(scores, axis=0), errors.accuracy

    def _mix(
        self, clips: Sequence[Clip], snr_db: float = HARD_CASE_SNR_DB, step_db: float = 0
    ) -> Iterator[tuple[Clip, Floats]]:
        """Each clip in each noise. A step comes halfway through the words, on top of the SNR."""
        rng, rate = np.random.default_rng(0), self._framing.sample_rate
        for clip in clips:
            for noise in self._noises:
                noisy = mix_at_snr(
                    clip.clean, draw_excerpt(noise, len(clip.clean), rng), snr_db, rate
                )
                if step_db:
                    late = slice(round((clip.words[0].start + clip.words[-1].end) / 2 * rate), None)
                    noisy[late] += (noisy - clip.clean)[late] * (10 ** (step_db / 20) - 1)
                yield clip, noisy

    def _quality(self, clip: Clip, *signals: Floats) -> list[list[float]]:
        scorer = QualityScorer(clip.clean, self._framing.sample_rate)
        return [[scores[name] for name in MEASURES] for scores in map(scorer, signals)]

    def _trim(self, clip: Clip) -> Clip:
        return self._splice(clip, [(clip.words[0].start, clip.words[-1].end)])

    def _shuffle(self, clip: Clip, rng: np.random.Generator) -> Clip:
        end = len(clip.clean) / self._framing.sample_rate
        cuts = [0, *(word.start for word in clip.words), clip.words[-1].end, end]
        first, *words, last = pairwise(cuts)
        return self._splice(clip, [first, *(words[i] for i in rng.permutation(len(words))), last])

    def _splice(self, clip: Clip, spans: Sequence[tuple[float, float]]) -> Clip:
        """The clip's audio and lips in these spans of seconds, one after the other."""
        framing, rate = self._framing, self._framing.sample_rate
        everything = np.arange(len(clip.clean))
        samples = np.concatenate([everything[round(a * rate) : round(b * rate)] for a, b in spans])
        centres = np.rint(framing.times(framing.num_frames(len(samples))) * rate).astype(int)
        frames = (samples.take(centres, mode="clip") - centres[0]) // framing.hop
        return Clip(clip.clean[samples], clip.lips and clip.lips.take(frames))

    def _dub(self, clip: Clip, other: Clip) -> Clip:
        frames = np.arange(self._framing.num_frames(len(clip.clean)))
        return replace(clip, lips=other.lips and other.lips.take(frames))
